// Non-linear maps between a scan and an atlas.
#pragma once

#include <optional>
#include <string>

#include "volume/image.h"
#include "volume/voxel_map.h"

namespace gyrus {

/// What an M3Z file holds: for each node of a grid over the atlas, the position in the scan's voxels.
struct Morph {
  Geometry image, atlas;
  std::string image_file, atlas_file;
  /// Node n lies at atlas voxel n * spacing. The arrays have x fastest.
  Int3 size;
  int spacing = 2;
  /// Where the registration started, and where it ended. Zeros in both mark a node without a position.
  std::vector<Vec3> start, position;
  /// The most probable atlas label; may be empty.
  std::vector<i32> labels;
  /// From the scan's voxels to the atlas's.
  std::optional<Affined> linear;

  Geometry node_grid() const;
};

/// A map between the voxels of two grids, on a device: linear, then displaced, then linear again.
struct Warp {
  Affined to_lattice, from_lattice;
  /// Empty for a linear map.
  Image<Vec3> displacement;

  static Warp linear(const Affined& matrix) { return {matrix, {}, {}}; }
  /// The same map, with `before` applied first and `after` last.
  VoxelMap map(const Affined& before = {}, const Affined& after = {}) const {
    return {(to_lattice * before).as<float>(), (after * from_lattice).as<float>(),
            displacement.empty() ? Grid<const Vec3>{} : displacement.grid()};
  }
};

/// From the atlas's voxels to those of `image`, a grid in the scan's scanner space.
Warp atlas_to_image(Device& device, const Morph& morph, const Geometry& image);
/// The inverse, found by Newton's method at each node.
Warp image_to_atlas(Device& device, const Morph& morph, const Geometry& image);
/// With nodes over the scan, and positions in the atlas.
Morph inverted(Device& device, const Morph& morph);

/// Where the map takes each voxel of `grid`.
Image<Vec3> mapped_positions(Device& device, const VoxelMap& map, const Geometry& grid);

/// `to_source` takes the target's voxels to the source's.
Image<float> resample_warped(const Image<float>& source, const Geometry& target, const VoxelMap& to_source);
/// T is i32 or float.
template <class T>
Image<T> resample_warped_nearest(const Image<T>& source, const Geometry& target, const VoxelMap& to_source);

/// Over the eight corners of every cell, as a ratio of the scan's volume to the atlas's. A fold is at or below 0.
float smallest_jacobian(Device& device, const Morph& morph);

}  // namespace gyrus
