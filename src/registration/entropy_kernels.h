#pragma once

#include "compute/kernel.h"

namespace gyrus {

/// Each value is shared between its two nearest bins.
struct ShareOfBin {
  View<const float> values;
  float bins_per_unit, bin, last_bin;
  View<float> shares;
  GYRUS_HD void operator()(int i) const {
    const float place = std::clamp(values[i] * bins_per_unit, 0.F, last_bin);
    shares[i] = std::max(1 - std::abs(place - bin), 0.F);
  }
};
GYRUS_KERNEL(ShareOfBin);

struct AddEntropyTerm {
  View<const float> shares;
  View<float> entropy;
  GYRUS_HD void operator()(int i) const {
    if (shares[i] > 1e-6F) entropy[i] -= shares[i] * std::log(std::min(shares[i], 1.F));
  }
};
GYRUS_KERNEL(AddEntropyTerm);

}  // namespace gyrus
