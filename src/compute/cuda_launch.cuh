// The generic CUDA form of a kernel: one thread for each index. Included by kernel.h under nvcc.
#pragma once

#include <cuda_runtime.h>

namespace gyrus::cuda {

inline constexpr int block_size = 128;
inline constexpr int warp_size = 32;
/// Fixed, so that a sum's order does not depend on the card.
inline constexpr int most_summing_blocks = 1024;

/// Device memory of the calling thread for `count` partial sums, valid until its next summing launch.
double* partial_sums(int count);
/// totals[k] = the sum of partials[k * length ...][0 .. length)
void add_partial_sums(const double* partials, int length, int sums, double* totals);

template <class Kernel, class... Total>
__device__ void run_index(const Kernel& kernel, unsigned index, Int3 extent, Total&... total) {
  if constexpr (detail::is_grid_kernel<Kernel>) {
    const unsigned row = index / extent.x;
    const unsigned z = row / extent.y;
    kernel(static_cast<int>(index - row * extent.x), static_cast<int>(row - z * extent.y), static_cast<int>(z),
           total...);
  } else {
    kernel(static_cast<int>(index), total...);
  }
}

template <class Kernel>
__global__ void __launch_bounds__(block_size) each(const __grid_constant__ Kernel kernel, Int3 extent, unsigned count) {
  const unsigned index = blockIdx.x * block_size + threadIdx.x;
  if (index < count) run_index(kernel, index, extent);
}

template <class Kernel>
__global__ void __launch_bounds__(block_size)
    sum_each(const __grid_constant__ Kernel kernel, Int3 extent, unsigned count, double* partials) {
  Sums<Kernel::sums> total{};
  const unsigned thread = blockIdx.x * block_size + threadIdx.x;
  const unsigned threads = gridDim.x * block_size;
  for (unsigned index = thread; index < count; index += threads) run_index(kernel, index, extent, total);
#pragma unroll
  for (int k = 0; k < Kernel::sums; ++k) {
    double value = total[k];
    for (int step = warp_size / 2; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
    if (thread % warp_size == 0) partials[(k * threads + thread) / warp_size] = value;
  }
}

template <class Kernel>
void launch_each(const void* erased, Int3 extent, [[maybe_unused]] double* totals) {
  const auto& kernel = *static_cast<const Kernel*>(erased);
  const unsigned count = static_cast<unsigned>(extent.x) * extent.y * extent.z;
  const int blocks = static_cast<int>((count + block_size - 1) / block_size);
  if constexpr (detail::sum_count<Kernel>() == 0) {
    each<<<blocks, block_size, 0, cudaStreamPerThread>>>(kernel, extent, count);
  } else {
    const int used = blocks < most_summing_blocks ? blocks : most_summing_blocks;
    const int warps = used * (block_size / warp_size);
    double* partials = partial_sums(warps * Kernel::sums);
    sum_each<<<used, block_size, 0, cudaStreamPerThread>>>(kernel, extent, count, partials);
    add_partial_sums(partials, warps, Kernel::sums, totals);
  }
}

}  // namespace gyrus::cuda
