#pragma once

#include "compute/primitives.h"
#include "volume/geometry.h"
#include "volume/grid.h"

namespace gyrus {

/// One frame of a volume in a device's memory. It converts to a Grid or a View where a kernel wants one.
template <class T>
struct Image {
  Geometry geometry;
  Buffer<T> voxels;

  Image() = default;
  /// The contents are undefined.
  Image(Device& device, const Geometry& grid) : geometry(grid), voxels(device, grid.voxel_count()) {}
  Image(Device& device, const Geometry& grid, T value) : Image(device, grid) { fill(voxels, value); }
  Image(const Geometry& grid, Buffer<T> values) : geometry(grid), voxels(std::move(values)) {}

  Device& device() const { return voxels.device(); }
  Int3 size() const { return geometry.size; }
  int count() const { return voxels.size(); }
  bool empty() const { return voxels.empty(); }
  Image clone() const { return {geometry, voxels.clone()}; }

  Grid<T> grid() { return {voxels.view(), size()}; }
  Grid<const T> grid() const { return {voxels.view(), size()}; }
  operator Grid<T>() { return grid(); }
  operator Grid<const T>() const { return grid(); }
  operator View<T>() { return voxels.view(); }
  operator View<const T>() const { return voxels.view(); }
};

/// Zero outside, non-zero inside. Functions here write 1.
using Mask = Image<u8>;

}  // namespace gyrus
