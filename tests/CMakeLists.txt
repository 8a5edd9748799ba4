find_package(GTest REQUIRED)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)

add_executable(gyrus_tests ${test_sources})
target_include_directories(gyrus_tests PRIVATE .)
set_property(SOURCE formats/parsers_test.cpp PROPERTY COMPILE_DEFINITIONS GYRUS_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(gyrus_tests PRIVATE $<$<CONFIG:Release>:-O1>)
# The linker may take this file's copy of the force loop for all tests.
set_property(SOURCE ports/nbody_test.cpp PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(gyrus_tests PRIVATE gyrus_core gyrus_ports GTest::gtest
  $<TARGET_NAME_IF_EXISTS:nbody_kernels> $<TARGET_NAME_IF_EXISTS:tomo_kernels>
  $<IF:$<TARGET_EXISTS:gyrus_with_cuda>,gyrus_with_cuda,gyrus_without_cuda>)
# One process, because it ends by checking that every kernel has been compared.
add_test(NAME gyrus_tests COMMAND gyrus_tests)
