# find_package(gyrus) gives gyrus::helpers (the headers of src/gyrus), gyrus::tomo and, if built, gyrus::tomo_cuda.
add_library(gyrus_helpers INTERFACE)
target_include_directories(gyrus_helpers INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(gyrus_helpers PROPERTIES EXPORT_NAME helpers)
install(TARGETS gyrus_helpers EXPORT gyrus)
install(EXPORT gyrus NAMESPACE gyrus:: FILE gyrusConfig.cmake DESTINATION lib/cmake/gyrus COMPONENT development)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(generated/gyrusConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/generated/gyrusConfigVersion.cmake DESTINATION lib/cmake/gyrus COMPONENT development)
