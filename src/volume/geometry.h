#pragma once

#include "compute/math.h"

namespace gyrus {

/// A block of voxel indices, `low` included and `high` not.
struct Box {
  Int3 low, high;

  Int3 size() const { return each_max(high - low, {0, 0, 0}); }
  bool empty() const { return size().x == 0 || size().y == 0 || size().z == 0; }
  Box grown(int margin) const { return {low - Int3{margin, margin, margin}, high + Int3{margin, margin, margin}}; }
  Box within(Int3 grid) const { return {each_max(low, {0, 0, 0}), each_min(high, grid)}; }
};

/// Where a grid lies in the scanner, in FreeSurfer's terms. The default is the conformed grid.
struct Geometry {
  Int3 size{256, 256, 256};
  Vec3d voxel_size{1, 1, 1};
  /// The unit direction of each voxel axis, in RAS.
  std::array<Vec3d, 3> axes{{{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
  /// The scanner position of voxel size / 2.
  Vec3d centre;

  static Geometry from_voxel_to_scanner(Int3 size, const Affined& matrix);

  i64 voxel_count() const { return i64{size.x} * size.y * size.z; }
  double voxel_volume() const { return voxel_size.x * voxel_size.y * voxel_size.z; }

  Affined voxel_to_scanner() const;
  /// To surface ("tkregister") RAS, which ignores the axes and the centre.
  Affined voxel_to_surface() const;
  Affined surface_to_scanner() const { return voxel_to_scanner() * voxel_to_surface().inverse(); }
  /// From this grid's voxels to those of `other` at the same scanner position.
  Affined voxel_to_voxel(const Geometry& other) const {
    return other.voxel_to_scanner().inverse() * voxel_to_scanner();
  }

  /// The grid of a box's voxels, which keep their scanner positions. Its surface RAS is not this grid's.
  Geometry cropped(const Box& box) const;
  /// The grid whose voxels are blocks of factor³ of these.
  Geometry coarsened(int factor) const;

  bool same_grid(const Geometry& other) const;
  bool has_conformed_axes() const;
};

}  // namespace gyrus
