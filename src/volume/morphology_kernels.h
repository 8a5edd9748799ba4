#pragma once

#include "compute/kernel.h"

namespace gyrus {

struct SeedSquaredDistance {
  View<const u8> mask;
  float if_inside, if_outside;
  View<float> squared;
  GYRUS_HD void operator()(int i) const { squared[i] = mask[i] != 0 ? if_inside : if_outside; }
};
GYRUS_KERNEL(SeedSquaredDistance);

/// One axis of a separable distance transform, on an array [outer][length][inner]; `run` is as in FilterAxis.
struct SpreadSquaredDistance {
  View<const float> from;
  View<float> to;
  float spacing;
  int reach, length, inner, run;

  GYRUS_HD void operator()(int piece, int outer, int /*unused*/) const {
    const int slab = length * inner;
    const int begin = piece * run;
    const int end = std::min(begin + run, slab);
    const float* __restrict source = &from[i64{outer} * slab];
    float* __restrict target = &to[i64{outer} * slab];
    for (int i = begin; i < end; ++i) target[i] = source[i];
    for (int k = 1; k <= reach; ++k) {
      const float cost = square(static_cast<float>(k) * spacing);
      const int step = k * inner;
      const int last_with_next = std::min(end, slab - step);
      for (int i = std::max(begin, step); i < end; ++i) target[i] = lower(target[i], source[i - step] + cost);
      for (int i = begin; i < last_with_next; ++i) target[i] = lower(target[i], source[i + step] + cost);
    }
  }

  GYRUS_HD static float lower(float a, float b) { return a < b ? a : b; }
};
GYRUS_KERNEL(SpreadSquaredDistance);

struct TakeSquareRoot {
  View<float> values;
  GYRUS_HD void operator()(int i) const { values[i] = std::sqrt(values[i]); }
};
GYRUS_KERNEL(TakeSquareRoot);

}  // namespace gyrus
