# What the ports share with the brain tools. It is an archive, so a program or library takes only what it calls.
file(GLOB runtime_sources CONFIGURE_DEPENDS src/base/*.cpp src/compute/*.cpp)
list(REMOVE_ITEM runtime_sources ${PROJECT_SOURCE_DIR}/src/compute/without_cuda.cpp)
foreach(name command help installation options progress standalone)
  list(APPEND runtime_sources ${PROJECT_SOURCE_DIR}/src/cli/${name}.cpp)
endforeach()
foreach(name bytes files gzip path picture_file text_lines text_table)
  list(APPEND runtime_sources ${PROJECT_SOURCE_DIR}/src/io/${name}.cpp)
endforeach()
add_library(gyrus_runtime STATIC ${runtime_sources})
target_link_libraries(gyrus_runtime PUBLIC gyrus_settings)
list(REMOVE_ITEM core_sources ${runtime_sources})

# Programs of the user's own include these as <gyrus/...>, and `gyrus new` and `gyrus verify` copy them.
install(DIRECTORY src/gyrus DESTINATION include COMPONENT runtime)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/gyrus ${PROJECT_BINARY_DIR}/include/gyrus SYMBOLIC)
