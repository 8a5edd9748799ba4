// Symmetric linear registration of two scans (Reuter, Rosas and Fischl 2010). Both are sampled in the space halfway
// between them, so swapping them inverts the result.
#pragma once

#include <optional>

#include "registration/normal_equations.h"
#include "volume/image.h"

namespace gyrus {

enum class RegistrationCost : u8 {
  /// Tukey's biweight of the intensity difference.
  robust,
  least_squares,
  mutual_information,
  normalized_mutual_information,
  /// The share of each scan's variance that the other explains, added up.
  correlation_ratio,
  /// Of either sign.
  correlation
};

struct RobustSettings {
  RegistrationCost cost = RegistrationCost::robust;
  /// Whether the pyramids are to hold the scans' `local_entropy`.
  bool on_entropy = false;
  Motion freedom = Motion::rigid;
  /// In robust standard deviations. Without one, the least is found at which `outlier_limit` holds.
  std::optional<double> saturation;
  double outlier_limit = 0.16;
  bool fit_intensity_scale = false;
  /// Without a start, the centres of brightness are aligned.
  std::optional<Affined> start;
  double start_intensity_scale = 1;
  /// Also tries starts turned by up to 45 degrees about each axis.
  bool try_orientations = false;
  /// Otherwise the target's space is the common one.
  bool symmetric = true;
  /// Each of these allows four reweighted steps.
  int iterations = 5, finest_iterations = 5;
  double stop_mm = 0.01;
  /// The sides of the coarsest and the finest level, in voxels.
  int least_side = 16, most_side = 1 << 20;
};

/// A scan, blurred and halved over and over.
struct Pyramid {
  explicit Pyramid(const Image<float>& scan);

  std::vector<Image<float>> levels;
  /// In scanner RAS.
  Vec3d centre;
  /// The mean of the voxels, each weighted by itself.
  double brightness = 0;

  const Image<float>& nearest_level(double voxel_mm) const;
};

struct RobustFit {
  /// From the movable's scanner RAS to the target's.
  Affined matrix;
  /// The movable times this matches the target.
  double intensity_scale = 1;
  double saturation = 0;
  /// The difference at which a voxel's weight reaches 0.
  double cutoff = 0;
};

RobustFit register_robustly(const Pyramid& movable, const Pyramid& target, const RobustSettings& settings);

/// The map that, applied twice, gives this one.
Affined square_root(const Affined& matrix);

/// 1 for an outlier and 0 for a perfect match, or the reverse. `to_target` takes the grid's scanner RAS to the
/// target's.
Image<float> outlier_map(const Pyramid& movable, const Pyramid& target, const RobustFit& fit, const Geometry& grid,
                         const Affined& to_target, bool reversed);

}  // namespace gyrus
