# libgyrus, which is <gyrus/engine.h>, and Python's module on top of it.
add_library(gyrus_library SHARED library/engine.cpp)
target_link_libraries(gyrus_library PRIVATE gyrus_core
  $<IF:$<TARGET_EXISTS:gyrus_with_cuda>,gyrus_with_cuda,gyrus_without_cuda>)
target_include_directories(gyrus_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:include>)
target_compile_features(gyrus_library INTERFACE cxx_std_20)
target_link_options(gyrus_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(gyrus_library PROPERTIES
  OUTPUT_NAME gyrus EXPORT_NAME gyrus LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS gyrus_library EXPORT gyrus LIBRARY DESTINATION lib COMPONENT development)

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "Python's headers are missing; install them, as with apt install python3-dev")
  endif()
  message(STATUS "No Python with headers and nanobind: building without the Python package")
  return()
endif()

nanobind_add_module(_core NB_SUPPRESS_WARNINGS python/module.cpp)
target_link_libraries(_core PRIVATE gyrus_library)
# With this folder's parent on PYTHONPATH, the package works from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/gyrus)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/gyrus python/gyrus/*.*)
foreach(name IN LISTS package_files)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/gyrus/${name} ${package}/${name} SYMBOLIC)
endforeach()
if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION .)
endif()
