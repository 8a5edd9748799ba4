#pragma once

#include "volume/grid.h"

namespace gyrus {

/// The log intensity at coarse samples, after the field so far; NaN where there is no sample.
struct CorrectLogSamples {
  Grid<const float> samples;
  Grid<const float> log_bias;
  Affine to_field;
  Grid<float> logs;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = samples(x, y, z);
    logs(x, y, z) = value > 0 ? std::log(value) - log_bias.linear_clamped(to_field(voxel_centre(x, y, z))) : NAN;
  }
};
GYRUS_KERNEL(CorrectLogSamples);

/// Adds up, for each block of samples, how far they lie above what a sharper histogram expects of them.
struct PoolLogExcess {
  Grid<const float> logs;
  View<const float> excess_by_bin;
  float low, bins_per_unit;
  int factor;
  Grid<float> totals, weights;
  GYRUS_HD void operator()(int x, int y, int z) const {
    float total = 0;
    float count = 0;
    for (int k = 0; k < factor * factor * factor; ++k) {
      const float value =
          logs.at_or(Int3{x, y, z} * factor + Int3{k % factor, k / factor % factor, k / (factor * factor)}, NAN);
      const float place = (value - low) * bins_per_unit - 0.5F;
      if (!(place > 0 && place < static_cast<float>(excess_by_bin.size() - 1))) continue;
      const int bin = static_cast<int>(place);
      total += Grid<float>::mix(excess_by_bin[bin], excess_by_bin[bin + 1], place - static_cast<float>(bin));
      count += 1;
    }
    totals(x, y, z) = total;
    weights(x, y, z) = count;
  }
};
GYRUS_KERNEL(PoolLogExcess);

/// field += step * (totals + trust * fallback) / (weights + trust)
struct AddWeightedMean {
  Grid<const float> totals, weights, fallback;
  Affine to_fallback;
  float trust, step;
  Grid<float> field;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const float wider = fallback.empty() ? 0 : fallback.linear_clamped(to_fallback(voxel_centre(x, y, z)));
    field(x, y, z) += step * (totals(x, y, z) + trust * wider) / (weights(x, y, z) + trust);
  }
};
GYRUS_KERNEL(AddWeightedMean);

struct DivideByBias {
  Grid<const float> image;
  Grid<const float> log_bias;
  Affine to_field;
  Grid<float> corrected;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = image(x, y, z);
    corrected(x, y, z) = value == 0 ? 0 : value * std::exp(-log_bias.linear_clamped(to_field(voxel_centre(x, y, z))));
  }
};
GYRUS_KERNEL(DivideByBias);

}  // namespace gyrus
