#pragma once

#include "volume/image.h"

namespace gyrus {

struct ConformSettings {
  double voxel_mm = 1;
  /// 256 voxels a side even if that crops the field of view.
  bool always_256 = false;
  /// Keep the input's obliquity, and only reorder its axes.
  bool keep_obliquity = false;
};

/// FreeSurfer's conformed cube around the input's centre.
Geometry conformed_geometry(const Geometry& input, const ConformSettings& settings = {});

/// The same voxels with their axes reordered and flipped to lie nearest to `wanted`.
Geometry reoriented(const Geometry& input, const std::array<Vec3d, 3>& wanted);

/// Scales to whole numbers from 0 to 255 so that a thousandth of the non-zero voxels saturate. Zeros stay zero.
Image<float> scale_to_bytes(const Image<float>& image);

}  // namespace gyrus
