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

if(GYRUS_ALL_GPUS)
  # Code for x.0 runs on every later x.y, and the PTX of the last on cards yet to come.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90-real 100-real 120)
elseif(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()
enable_language(CUDA)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
# Otherwise every target that links CUDA code inherits the demand for C++20, which CMake 3.25 cannot meet for nvcc.
set(CMAKE_CUDA_STANDARD_REQUIRED OFF)

# nvcc sees only the kernels: one unit for each folder of src, which includes its *_kernels.h files.
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*_kernels.h)
set(kernel_folders ${kernel_headers})
list(TRANSFORM kernel_folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES kernel_folders)
set(kernel_units "")
foreach(folder IN LISTS kernel_folders)
  set(includes ${kernel_headers})
  list(FILTER includes INCLUDE REGEX "^${folder}/")
  list(TRANSFORM includes REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN includes "" includes)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${folder}_kernels.cu CONTENT "@includes@" @ONLY)
  list(APPEND kernel_units ${PROJECT_BINARY_DIR}/generated/${folder}_kernels.cu)
endforeach()

add_library(gyrus_with_cuda OBJECT src/compute/cuda_device.cu ${kernel_units})
target_link_libraries(gyrus_with_cuda PUBLIC gyrus_settings)
# CMake 3.25 rejects CMAKE_CUDA_STANDARD 20. Warning 20011 is a host function called from a kernel.
target_compile_options(gyrus_with_cuda PRIVATE
  -std=c++20 --expt-relaxed-constexpr --Werror=cross-execution-space-call --diag-error=20011,20014)

add_executable(gyrus_cuda)
target_link_libraries(gyrus_cuda PRIVATE gyrus_main gyrus_core gyrus_with_cuda)
