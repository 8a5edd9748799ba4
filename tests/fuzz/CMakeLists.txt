# The parsers alone, under libFuzzer and the sanitizers. It needs clang; scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(gyrus_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(root ${PROJECT_SOURCE_DIR}/../..)
cmake_path(NORMAL_PATH root)
find_package(Eigen3 REQUIRED NO_MODULE)

file(GLOB sources CONFIGURE_DEPENDS ${root}src/base/*.cpp ${root}src/io/*.cpp ${root}tests/formats/*_formats.cpp)
list(FILTER sources EXCLUDE REGEX "/(dicom|mesh_export|picture_file|process|subject_files)\\.cpp$")
foreach(name src/cli/options src/cohort/descriptor src/compute/device src/pipeline/journal src/stats/group_descriptor
    src/volume/geometry src/volume/volume ports/common/columns ports/nbody/body_file ports/nbody/history
    ports/tomo/bunch ports/tomo/machine ports/tomo/machine_file)
  list(APPEND sources ${root}${name}.cpp)
endforeach()
add_executable(gyrus_fuzz fuzzer.cpp ${sources})
target_include_directories(gyrus_fuzz PRIVATE ${root}src ${root}tests ${root}ports)
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(gyrus_fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only -ffunction-sections -D_GLIBCXX_ASSERTIONS)
# Code that no parser reaches calls the rest of gyrus, which is slow to build this way and is left out.
target_link_options(gyrus_fuzz PRIVATE ${sanitizers} -no-pie -Wl,--unresolved-symbols=ignore-all)
target_link_libraries(gyrus_fuzz PRIVATE Eigen3::Eigen deflate expat z)
