#pragma once

#include "compute/kernel.h"

namespace gyrus {

struct RescaleValues {
  View<const float> from;
  float scale, origin;
  View<float> to;
  GYRUS_HD void operator()(int i) const { to[i] = std::isfinite(from[i]) ? (from[i] - origin) * scale : 0; }
};
GYRUS_KERNEL(RescaleValues);

struct AddUpValues {
  static constexpr int sums = 2;
  View<const float> values;
  View<const u8> mask;
  GYRUS_HD void operator()(int i, Sums<sums>& total) const {
    if (!mask.empty() && mask[i] == 0) return;
    total[0] += 1;
    total[1] += values[i];
  }
};
GYRUS_KERNEL(AddUpValues);

}  // namespace gyrus
