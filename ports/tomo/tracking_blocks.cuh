// TrackLegs' loop on the GPU: particles stay in registers from the first turn to the last, and each block counts
// its own in shared memory. Included by tracking_kernels.h.
#pragma once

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

template <bool Forward, int Threads = 256, int PerThread = 4>
void launch_blocks(const void* erased, Int3 extent, double* /*totals*/) {
  const auto& kernel = *static_cast<const TrackLegs<Forward>*>(erased);
  const int blocks = (extent.x + Threads * PerThread - 1) / (Threads * PerThread);
  track_blocks<Forward, Threads, PerThread>
      <<<blocks, Threads, kernel.bins * sizeof(i32), cudaStreamPerThread>>>(kernel);
}

}  // namespace gyrus::tomo
