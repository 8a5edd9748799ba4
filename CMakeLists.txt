cmake_minimum_required(VERSION 3.22)
project(gyrus VERSION 0.2.0 LANGUAGES CXX)

option(GYRUS_CUDA "Build the _cuda twins, if there is a CUDA toolkit" ON)
option(GYRUS_ALL_GPUS "Release build: cover compute capability 7.5 to 12.0 instead of 9.0 alone" OFF)
option(GYRUS_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into programs and shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Static or header-only, so that a program runs on a node with only glibc.
find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_library(DEFLATE_LIBRARY libdeflate.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)
find_library(EXPAT_LIBRARY libexpat.a REQUIRED)
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)

add_library(gyrus_settings INTERFACE)
target_include_directories(gyrus_settings INTERFACE src)
target_include_directories(gyrus_settings SYSTEM INTERFACE ${FMT_INCLUDE_DIR})
target_compile_options(gyrus_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-unknown-pragmas;-Wno-restrict;-fno-math-errno;-fno-trapping-math>")
target_link_libraries(gyrus_settings INTERFACE Eigen3::Eigen Threads::Threads ${DEFLATE_LIBRARY} ${CMAKE_DL_LIBS}
  # Debian's static zlib cannot go into a shared library.
  $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${ZLIB_LIBRARY},z>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_link_options(gyrus_settings INTERFACE "$<${is_program}:-static-libstdc++;-static-libgcc>")
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(REMOVE_ITEM core_sources ${PROJECT_SOURCE_DIR}/src/main.cpp ${PROJECT_SOURCE_DIR}/src/large_blocks.cpp
  ${PROJECT_SOURCE_DIR}/src/compute/without_cuda.cpp)
include(cmake/command_list.cmake)
include(cmake/runtime.cmake)

# The core knows no back end but the CPU's. A program links it with gyrus_with_cuda or gyrus_without_cuda.
add_library(gyrus_core OBJECT ${core_sources} ${command_list})
target_link_libraries(gyrus_core PUBLIC gyrus_runtime ${EXPAT_LIBRARY})
set_property(SOURCE src/cli/command.cpp PROPERTY COMPILE_DEFINITIONS GYRUS_VERSION="${PROJECT_VERSION}")
# Option tables and the set-up commands are long to optimise, and run once.
file(GLOB setup_sources src/setup/*.cpp)
set_property(SOURCE ${command_sources} ${setup_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

add_library(gyrus_without_cuda OBJECT src/compute/without_cuda.cpp)
target_link_libraries(gyrus_without_cuda PUBLIC gyrus_settings)

add_library(gyrus_main OBJECT src/main.cpp src/large_blocks.cpp)
target_link_libraries(gyrus_main PUBLIC gyrus_settings)

add_executable(gyrus)
target_link_libraries(gyrus PRIVATE gyrus_main gyrus_core gyrus_without_cuda)

include(cmake/cuda.cmake)

add_custom_target(programs DEPENDS gyrus $<TARGET_NAME_IF_EXISTS:gyrus_cuda>)
include(cmake/fsaverage.cmake)
add_custom_command(TARGET gyrus POST_BUILD
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gyrus> -DWITH_TWINS=$<TARGET_EXISTS:gyrus_cuda>
          -P ${PROJECT_SOURCE_DIR}/cmake/make_links.cmake)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/gyrus SYMBOLIC)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec ${PROJECT_BINARY_DIR}/share/gyrus-home)
file(CREATE_LINK ../bin ${PROJECT_BINARY_DIR}/libexec/gyrus SYMBOLIC)

add_subdirectory(ports)
include(cmake/package_config.cmake)
include(cmake/freesurfer_home.cmake)
include(cmake/library.cmake)
include(cmake/install.cmake)

if(GYRUS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
