#pragma once

#include "compute/kernel.h"

namespace gyrus {

/// Filters the middle axis of an array [outer][length][inner]. An index makes `run` neighbouring floats: many on
/// the CPU, where they fill the vector units, and one on the GPU, where neighbouring threads do.
struct FilterAxis {
  View<const float> from;
  View<float> to;
  View<const float> taps;
  int length, inner, run;

  GYRUS_HD void operator()(int piece, int outer, int /*unused*/) const {
    const int slab = length * inner;
    const int begin = piece * run;
    const int end = std::min(begin + run, slab);
    const float* __restrict source = &from[i64{outer} * slab];
    float* __restrict target = &to[i64{outer} * slab];
#ifdef __CUDA_ARCH__
    for (int i = begin; i < end; ++i) {
      const int along = i / inner;
      float total = taps[0] * source[i];
      for (int k = 1; k < taps.size(); ++k) total += taps[k] * pair(source, i, along, k);
      target[i] = total;
    }
#else
    for (int i = begin; i < end; ++i) target[i] = taps[0] * source[i];
    for (int k = 1; k < taps.size(); ++k) {
      const float weight = taps[k];
      const int step = k * inner;
      const int free_begin = std::clamp(step, begin, end);
      const int free_end = std::clamp(slab - step, free_begin, end);
      add_near_edge(source, target, begin, free_begin, k);
      for (int i = free_begin; i < free_end; ++i) target[i] += weight * (source[i - step] + source[i + step]);
      add_near_edge(source, target, free_end, end, k);
    }
#endif
  }

  GYRUS_HD float pair(const float* source, int i, int along, int k) const {
    return source[i - std::min(k, along) * inner] + source[i + std::min(k, length - 1 - along) * inner];
  }

  void add_near_edge(const float* __restrict source, float* __restrict target, int begin, int end, int k) const {
    for (int along = begin / inner, i = begin; i < end; ++along) {
      for (const int stop = std::min(end, (along + 1) * inner); i < stop; ++i)
        target[i] += taps[k] * pair(source, i, along, k);
    }
  }
};
GYRUS_KERNEL(FilterAxis);

}  // namespace gyrus
