// Making, combining and measuring masks. T is u8, i32 or float; all images of a call share one grid.
#pragma once

#include <limits>

#include "volume/image.h"

namespace gyrus {

/// Where low <= value <= high.
template <class T>
Mask threshold(const Image<T>& image, float low, float high = std::numeric_limits<float>::infinity());

/// Where the label is one of `wanted`.
Mask where_labels(const Image<i32>& labels, const std::vector<int>& wanted);

/// The voxels must lie in the grid.
Mask mask_of_points(Device& device, const Geometry& grid, const std::vector<Int3>& voxels);

Mask differing(const Image<i32>& a, const Image<i32>& b);

Mask either(const Mask& a, const Mask& b);
Mask both(const Mask& a, const Mask& b);
Mask without(const Mask& a, const Mask& b);
Mask inverted(const Mask& mask);

/// The image inside the mask, and `outside` elsewhere.
template <class T>
Image<T> masked(const Image<T>& image, const Mask& mask, Same<T> outside = 0);

struct MaskExtent {
  i64 voxels = 0;
  Box box;
  /// In voxels.
  Vec3d centroid;
};

MaskExtent measure_mask(const Mask& mask);

}  // namespace gyrus
