// The average of several scans of one person, each registered to it (Reuter et al. 2012).
#pragma once

#include "registration/robust_registration.h"

namespace gyrus {

enum class Interpolation : u8 { nearest, linear, cubic };

struct TemplateSettings {
  RobustSettings registration;
  bool median = true;
  /// The scan to which the others are registered first.
  size_t first = 0;
  /// Stays in that scan's space, rather than moving to the mean of all.
  bool stay_with_first = false;
  /// Of registering every scan to the average again.
  int most_rounds = 6;
  double stop_mm = 0.03;
  Interpolation interpolation = Interpolation::cubic;
  /// If given, one for each scan: transforms to the template, which replace the first registration, and scales.
  std::vector<Affined> starts;
  std::vector<double> intensity_scales;
  std::optional<Geometry> grid;
};

struct RobustTemplate {
  Image<float> image;
  /// From each scan to the template.
  std::vector<RobustFit> fits;
};

RobustTemplate make_robust_template(const std::vector<Image<float>>& scans, const TemplateSettings& settings);

/// The scan times `gain`, on a grid to whose scanner RAS `matrix` takes its own.
Image<float> mapped_scan(const Image<float>& scan, const Affined& matrix, double gain, const Geometry& grid,
                         Interpolation interpolation);

}  // namespace gyrus
