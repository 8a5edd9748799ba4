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

struct DivideValues {
  View<const float> below;
  View<float> values;
  GYRUS_HD void operator()(int i) const { values[i] = below[i] != 0 ? values[i] / below[i] : 0; }
};
GYRUS_KERNEL(DivideValues);

/// What is no number becomes `low`.
struct ClampValues {
  float low, high;
  View<float> values;
  GYRUS_HD void operator()(int i) const { values[i] = values[i] > low ? std::min(values[i], high) : low; }
};
GYRUS_KERNEL(ClampValues);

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
