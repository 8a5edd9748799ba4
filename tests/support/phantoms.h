#pragma once

#include "volume/image.h"

namespace gyrus::test {

/// A grid with the conformed axes.
inline Geometry grid_of(Int3 size, double voxel_mm = 1) {
  Geometry geometry;
  geometry.size = size;
  geometry.voxel_size = {voxel_mm, voxel_mm, voxel_mm};
  return geometry;
}

/// `value_at(Int3 voxel)` for every voxel.
template <class T, class Function>
Image<T> paint(Device& device, const Geometry& geometry, const Function& value_at) {
  std::vector<T> values;
  values.reserve(geometry.voxel_count());
  for (int z = 0; z < geometry.size.z; ++z) {
    for (int y = 0; y < geometry.size.y; ++y) {
      for (int x = 0; x < geometry.size.x; ++x) values.push_back(static_cast<T>(value_at(Int3{x, y, z})));
    }
  }
  return {geometry, Buffer<T>(device, values)};
}

template <class T>
T value_at(const Image<T>& image, Int3 voxel) {
  return image.voxels.download_one(image.grid().index(voxel));
}

}  // namespace gyrus::test
