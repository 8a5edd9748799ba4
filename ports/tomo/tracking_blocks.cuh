// TrackLegs' loop on the GPU: particles stay in registers from the first turn to the last, and each block counts
// its own in shared memory. Included by tracking_kernels.h.
#pragma once

#include "gyrus/cuda_helpers.h"

namespace gyrus::tomo {

template <bool Forward, int Threads, int PerThread>
__global__ void __launch_bounds__(Threads) track_blocks(const __grid_constant__ TrackLegs<Forward> kernel) {
  extern __shared__ i32 block_counts[];
  const int count = kernel.x.size();
  const auto index = [&](int k) { return static_cast<int>((blockIdx.x * PerThread + k) * Threads + threadIdx.x); };
  for (int bin = threadIdx.x; bin < kernel.bins; bin += Threads) block_counts[bin] = 0;

  ParticleGroup<Forward, PerThread> group;
#pragma unroll
  for (int k = 0; k < PerThread; ++k) {
    group.x[k] = kernel.x[min(index(k), count - 1)];
    group.y[k] = kernel.y[min(index(k), count - 1)];
  }

  for (int leg = 0; leg < kernel.legs; ++leg) {
    group.track_leg(kernel, leg);
    if (kernel.counts.empty()) continue;

    __syncthreads();
#pragma unroll
    for (int k = 0; k < PerThread; ++k) {
      const int bin = bin_or_end(group.x[k], static_cast<float>(kernel.bins));
      if (bin < kernel.bins && index(k) < count) atomicAdd(&block_counts[bin], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < kernel.bins; bin += Threads) {
      if (block_counts[bin] != 0) atomicAdd(&kernel.counts[leg * kernel.bins + bin], block_counts[bin]);
      block_counts[bin] = 0;
    }
  }

#pragma unroll
  for (int k = 0; k < PerThread; ++k) {
    if (index(k) >= count) continue;
    kernel.y[index(k)] = group.y[k];
    if (!kernel.phase.empty()) {
      kernel.phase[index(k)] = group.phase[k];
      kernel.energy[index(k)] = group.energy[k];
    }
    if (kernel.turns_per_leg == 0) continue;
    kernel.x[index(k)] = group.x[k];
    if (!kernel.self_volts.empty()) kernel.self_volts[index(k)] = group.self_volts[k];
  }
}

template <bool Forward, int Threads = 512, int PerThread = 4>
void launch_blocks(const void* erased, Int3 extent, double* /*totals*/) {
  const auto& kernel = *static_cast<const TrackLegs<Forward>*>(erased);
  const int blocks = (extent.x + Threads * PerThread - 1) / (Threads * PerThread);
  track_blocks<Forward, Threads, PerThread>
      <<<blocks, Threads, kernel.bins * sizeof(i32), cudaStreamPerThread>>>(kernel);
}

/// The GPU writes straight into pinned memory. An ordinary download would take longer than a profile's turns.
inline void launch_hand_over(const void* erased, Int3 /*extent*/, double* /*totals*/) {
  constexpr int capacity = 1 << 15;
  thread_local const auto pinned = [] {
    i32* memory = nullptr;
    GYRUS_CUDA_CHECK(cudaMallocHost(&memory, capacity * sizeof(i32)));
    return std::unique_ptr<i32, cudaError_t (*)(void*)>(memory, cudaFreeHost);
  }();
  const auto& whole = *static_cast<const HandOverCounts*>(erased);
  for (int first = 0; first < whole.counts.size(); first += capacity) {
    const int count = std::min(whole.counts.size() - first, int{capacity});
    const HandOverCounts part{whole.counts.part(first, count), pinned.get()};
    cuda::launch_each<HandOverCounts>(&part, {count, 1, 1}, nullptr);
    GYRUS_CUDA_CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    std::copy_n(pinned.get(), count, whole.on_host + first);
  }
}

}  // namespace gyrus::tomo
