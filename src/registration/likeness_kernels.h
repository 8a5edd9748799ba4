#pragma once

#include "registration/normal_equations.h"

namespace gyrus {

struct SumPairProducts {
  static constexpr int sums = product_count(3);
  View<const float> first, second;
  View<const u8> where;
  GYRUS_HD void operator()(int i, Sums<sums>& total) const {
    if (where[i] != 0) add_products(std::array{1.F, first[i], second[i]}, 1, total);
  }
};
GYRUS_KERNEL(SumPairProducts);

/// Relative to the wider blur, so that a bias field drops out.
struct KeepBand {
  View<const float> wide;
  View<float> narrow;
  GYRUS_HD void operator()(int i) const {
    narrow[i] = wide[i] > 0 ? std::clamp(narrow[i] / wide[i] - 1, -0.3F, 0.3F) : 0;
  }
};
GYRUS_KERNEL(KeepBand);

}  // namespace gyrus
