// Smooth multiplicative fields, held as logarithms on a coarse grid.
#pragma once

#include "volume/image.h"

namespace gyrus {

struct BiasSettings {
  /// About the distance over which the field may change.
  double distance_mm = 50;
  /// Rounds of sharpening at each of the three scales.
  int rounds = 25;
};

/// The field that most sharpens the histogram within the mask (Sled, Zijdenbos and Evans 1998; Tustison et al. 2010).
Image<float> estimate_log_bias(const Image<float>& image, const Mask& mask, const BiasSettings& settings);

/// A smooth field through scattered values: `totals` holds weight * value and `weights` the weight, per voxel.
/// Far from any weight it levels off to a wider average, and at last to zero.
Image<float> spread_smoothly(const Image<float>& totals, const Image<float>& weights, double sigma_mm);

/// The image over the exponential of a field, which may lie on any grid.
Image<float> remove_log_bias(const Image<float>& image, const Image<float>& log_bias);

}  // namespace gyrus
