# The physics ports. They link the runtime, and none of the brain code.
file(GLOB port_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER port_sources EXCLUDE REGEX "/(main|c_interface)\\.cpp$")
add_library(gyrus_ports STATIC ${port_sources})
target_include_directories(gyrus_ports PUBLIC .)
target_link_libraries(gyrus_ports PUBLIC gyrus_runtime)

function(add_port_objects target source)
  add_library(${target} OBJECT ${source})
  target_link_libraries(${target} PUBLIC gyrus_ports)
endfunction()
add_port_objects(nbody_main nbody/main.cpp)
add_port_objects(longtrack_main tomo/main.cpp)
add_port_objects(tomo_interface tomo/c_interface.cpp)

# The programs and the library, linked with one back end.
function(add_ports suffix nbody_back_end tomo_back_end)
  add_executable(nbody${suffix})
  target_link_libraries(nbody${suffix} PRIVATE nbody_main ${nbody_back_end})
  add_executable(longtrack${suffix})
  target_link_libraries(longtrack${suffix} PRIVATE longtrack_main ${tomo_back_end})

  set(library gyrus_tomo${suffix})
  add_library(${library} SHARED)
  add_library(gyrus::tomo${suffix} ALIAS ${library})
  target_link_libraries(${library} PRIVATE tomo_interface ${tomo_back_end})
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:include>)
  target_link_options(${library} PRIVATE
    LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/tomo/exports.map)
  set_target_properties(${library} PROPERTIES
    EXPORT_NAME tomo${suffix} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

  add_dependencies(programs nbody${suffix} longtrack${suffix} ${library})
  install(TARGETS nbody${suffix} longtrack${suffix} RUNTIME DESTINATION bin COMPONENT runtime)
  install(TARGETS ${library} EXPORT gyrus LIBRARY DESTINATION lib COMPONENT development)
endfunction()

add_ports("" gyrus_without_cuda gyrus_without_cuda)
if(TARGET gyrus_cuda_runtime)
  foreach(port nbody tomo)
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${port}/*_kernels.h)
    add_kernel_library(${port}_kernels . "${headers}")
    target_link_libraries(${port}_kernels PUBLIC gyrus_cuda_runtime)
  endforeach()
  add_ports(_cuda nbody_kernels tomo_kernels)
endif()

install(FILES tomo/gyrus_tomo.h tomo/gyrus_tomo.f90 DESTINATION include COMPONENT development)
