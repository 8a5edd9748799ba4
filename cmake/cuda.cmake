# The CUDA back end and gyrus_cuda, the program behind the twins.
if(NOT GYRUS_CUDA)
  return()
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA toolkit: building without the _cuda twins")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()
enable_language(CUDA)
# Code for x.0 runs on every later x.y, and the PTX of the last on cards yet to come.
if(GYRUS_ALL_GPUS AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90)
elseif(GYRUS_ALL_GPUS)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90-real 100-real 120)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
# Otherwise every target that links CUDA code inherits the demand for C++20, which CMake 3.25 cannot meet for nvcc.
set(CMAKE_CUDA_STANDARD_REQUIRED OFF)

# An object library of the other arguments, and of one unit for each folder of `root`, which includes that folder's
# share of `headers`. So nvcc sees only the kernels.
function(add_kernel_library target root headers)
  set(folders ${headers})
  list(TRANSFORM folders REPLACE "/.*" "")
  list(REMOVE_DUPLICATES folders)
  set(units "")
  foreach(folder IN LISTS folders)
    set(includes ${headers})
    list(FILTER includes INCLUDE REGEX "^${folder}/")
    list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN includes "" includes)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${folder}_kernels.cu CONTENT "@includes@" @ONLY)
    list(APPEND units ${PROJECT_BINARY_DIR}/generated/${folder}_kernels.cu)
  endforeach()
  add_library(${target} OBJECT ${ARGN} ${units})
  target_include_directories(${target} PRIVATE ${root})
  target_link_libraries(${target} PUBLIC gyrus_settings)
  # CMake 3.25 rejects CMAKE_CUDA_STANDARD 20. Warning 20011 is a host function called from a kernel.
  target_compile_options(${target} PRIVATE
    -std=c++20 --expt-relaxed-constexpr --Werror=cross-execution-space-call --diag-error=20011,20014)
  # Unlike a library's own objects, these reach a program through other object libraries too.
  target_sources(${target} INTERFACE $<TARGET_OBJECTS:${target}>)
endfunction()

add_kernel_library(gyrus_cuda_runtime src compute/primitives_kernels.h src/compute/cuda_device.cu)
list(GET CMAKE_CUDA_ARCHITECTURES -1 newest_architecture)
string(REGEX MATCH "-real$|^native$" lacks_ptx ${newest_architecture})
set_property(SOURCE src/compute/cuda_device.cu PROPERTY COMPILE_DEFINITIONS GYRUS_EMBEDS_PTX=$<NOT:$<BOOL:${lacks_ptx}>>)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*_kernels.h)
list(REMOVE_ITEM kernel_headers compute/primitives_kernels.h)
add_kernel_library(gyrus_with_cuda src "${kernel_headers}")
target_link_libraries(gyrus_with_cuda PUBLIC gyrus_cuda_runtime)

add_executable(gyrus_cuda)
target_link_libraries(gyrus_cuda PRIVATE gyrus_main gyrus_core gyrus_with_cuda)
