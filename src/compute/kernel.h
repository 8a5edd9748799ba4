// What a `*_kernels.h` file needs. Such a file is compiled by the C++ compiler, where its kernels are launched,
// and once more by nvcc. A kernel is a trivially copyable struct of views and numbers, with one of
//
//   GYRUS_HD void operator()(int index) const;
//   GYRUS_HD void operator()(int x, int y, int z) const;
//
// followed by GYRUS_KERNEL(Name). A kernel for `sum` also has `static constexpr int sums = N;` and takes
// `Sums<N>& total` last, which it adds to. Indices run in any order and at once.
#pragma once

#include <array>
#include <type_traits>

#include "compute/atomic.h"
#include "compute/math.h"
#include "compute/view.h"

namespace gyrus {

inline constexpr int most_sums = 256;

template <int Count>
using Sums = std::array<double, Count>;

/// Runs a kernel over `extent` on the calling thread's stream. `totals` is device memory, for summing kernels.
using CudaLauncher = void (*)(const void* kernel, Int3 extent, double* totals);

struct KernelRecord {
  const char* name = nullptr;
  const char* file = nullptr;
  CudaLauncher launch_on_cuda = nullptr;
};

template <class Kernel>
inline KernelRecord kernel_record;

/// Aborts if two files declare kernels of one name, which the linker would silently merge.
bool register_kernel(KernelRecord& record, const KernelRecord& entry) noexcept;

namespace detail {

template <class Kernel>
constexpr int sum_count() {
  if constexpr (requires { Kernel::sums; }) {
    return Kernel::sums;
  } else {
    return 0;
  }
}

template <class Kernel>
inline constexpr bool is_grid_kernel = std::is_invocable_v<const Kernel&, int, int, int> ||
                                       std::is_invocable_v<const Kernel&, int, int, int, Sums<sum_count<Kernel>()>&>;

}  // namespace detail
}  // namespace gyrus

#define GYRUS_JOIN_TOKENS(a, b) a##b
#define GYRUS_JOIN(a, b) GYRUS_JOIN_TOKENS(a, b)
#define GYRUS_REGISTER_KERNEL(launcher, ...)                                       \
  [[maybe_unused]] static const bool GYRUS_JOIN(kernel_registered_, __COUNTER__) = \
      ::gyrus::register_kernel(::gyrus::kernel_record<__VA_ARGS__>, {#__VA_ARGS__, __FILE__, launcher})

/// GYRUS_TUNED_KERNEL(launcher, Name) gives CUDA a CudaLauncher of its own, declared under `#ifdef __CUDACC__`.
#ifdef __CUDACC__
#include "compute/cuda_launch.cuh"
#define GYRUS_KERNEL(...) GYRUS_REGISTER_KERNEL((&::gyrus::cuda::launch_each<__VA_ARGS__>), __VA_ARGS__)
#define GYRUS_TUNED_KERNEL(launcher, ...) GYRUS_REGISTER_KERNEL(launcher, __VA_ARGS__)
#else
#define GYRUS_KERNEL(...) GYRUS_REGISTER_KERNEL(nullptr, __VA_ARGS__)
#define GYRUS_TUNED_KERNEL(launcher, ...) GYRUS_REGISTER_KERNEL(nullptr, __VA_ARGS__)
#endif
