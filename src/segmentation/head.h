// First guesses about a T1-weighted head that need no atlas. The head may be whole or already stripped.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// The intensity that normalisation gives to white matter.
inline constexpr float white_level = 110;

struct HeadEstimate {
  /// Between the air and the tissue.
  float tissue_threshold = 0;
  /// The middle of the cranium, in scanner RAS.
  Vec3d centre;
  /// Of a ball as large as the head's upper part, in mm.
  double radius = 0;
  float white_intensity = 0;
};

/// Throws if the image holds nothing like a head.
HeadEstimate estimate_head(const Image<float>& image);

/// The intensity of white matter: the brightest peak among the flat voxels of a region, on a grid of about 2 mm.
float white_intensity_within(const Image<float>& coarse, const Mask& region);

/// Block means with voxels of about this size, or the image itself if its voxels are larger.
Image<float> coarsen_to(const Image<float>& image, double voxel_mm);

/// The voxels within `radius_mm` of a scanner position.
Mask ball(Device& device, const Geometry& geometry, Vec3d centre, double radius_mm);

}  // namespace gyrus
