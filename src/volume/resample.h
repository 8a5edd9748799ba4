// Moving images between grids. T is u8, i32 or float.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// `to_source` takes the target's voxels to the source's. Outside the source the result is 0.
Image<float> resample_linear(const Image<float>& source, const Geometry& target, const Affined& to_source);
/// An interpolating cubic B-spline.
Image<float> resample_cubic(const Image<float>& source, const Geometry& target, const Affined& to_source);
template <class T>
Image<T> resample_nearest(const Image<T>& source, const Geometry& target, const Affined& to_source);

/// By scanner position.
inline Image<float> resample_linear(const Image<float>& source, const Geometry& target) {
  return resample_linear(source, target, target.voxel_to_voxel(source.geometry));
}
template <class T>
Image<T> resample_nearest(const Image<T>& source, const Geometry& target) {
  return resample_nearest(source, target, target.voxel_to_voxel(source.geometry));
}

/// The box may reach outside the image, where the result is 0. `resample_nearest` to the first grid undoes it.
template <class T>
Image<T> crop(const Image<T>& image, const Box& box) {
  return resample_nearest(image, image.geometry.cropped(box), Affined::translation(box.low.as<double>()));
}

/// The means of blocks of factor³ voxels.
Image<float> coarsen(const Image<float>& image, int factor);

}  // namespace gyrus
