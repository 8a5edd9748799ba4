#pragma once

#include "volume/image.h"

namespace gyrus {

struct NormaliseSettings {
  int passes = 2;
  /// The window around 110 within which a voxel may count as white matter.
  float above = 25, below = 10;
  double sigma_mm = 8;
  /// The steepest the gain may be, in intensity per mm at 110.
  double steepest = 1;
  /// If given, white matter is sought only here.
  Mask region;
  /// Voxels that are white matter whatever their intensity.
  Mask manual_points;
};

struct Normalised {
  Image<float> image;
  Mask control_points;
};

/// Brings white matter to 110 throughout, by a smooth gain through control points (Dale, Fischl and Sereno 1999).
Normalised normalise_white_matter(const Image<float>& image, const NormaliseSettings& settings);

}  // namespace gyrus
