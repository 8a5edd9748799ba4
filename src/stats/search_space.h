#pragma once

#include "mesh/lists.h"
#include "mesh/surface.h"
#include "stats/maps.h"

namespace gyrus {

/// The points of a surface or volume that an analysis covers. Maps hold only these, in the order of `points`.
struct SearchSpace {
  /// Of the whole surface or volume.
  i64 frame_size = 0;
  /// Their vertex or voxel numbers, with neighbours close together.
  std::vector<i32> points;
  /// Areas or volumes.
  std::vector<float> sizes;
  Lists neighbours;
  /// Of a volume.
  std::optional<Geometry> grid;
  /// Means over a whole surface, at the scale of its group if it is an average.
  double vertex_area = 0, edge_length = 0;
  /// The group's mean area over the surface's own.
  double group_scale = 1;

  Device& device() const { return neighbours.start.device(); }
  int count() const { return static_cast<int>(points.size()); }
  double total_size() const;

  Maps upload(std::span<const float> frames) const { return {device(), frames, frame_size, points}; }
  std::vector<float> download(const Maps& maps) const { return maps.download(frame_size, points); }
  /// Whole frames, from frames of the points' values.
  std::vector<float> spread(const std::vector<float>& values) const;
  /// For each vertex or voxel, its place in `points`, or -1.
  std::vector<i32> places() const;
};

/// An empty `mask` means everything. Without `vertex_areas`, the mesh's own count.
SearchSpace surface_space(Device& device, const Surface& surface, const std::vector<u8>& mask,
                          std::vector<float> vertex_areas = {});

/// What voxels must share to be neighbours.
enum class Touching : u8 { never, by_faces, by_corners };

SearchSpace volume_space(Device& device, const Geometry& grid, const std::vector<u8>& mask, Touching touching);

inline Int3 voxel_at(i32 index, Int3 size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

/// -1 outside the grid.
inline i64 index_of_voxel(Int3 voxel, Int3 size) {
  const bool inside = each_max(voxel, {0, 0, 0}) == each_min(voxel, size - Int3{1, 1, 1});
  return inside ? (i64{voxel.z} * size.y + voxel.y) * size.x + voxel.x : -1;
}

inline int place_of_voxel(const std::vector<i32>& places, Int3 size, Int3 voxel) {
  const i64 index = index_of_voxel(voxel, size);
  return index < 0 ? -1 : places[index];
}

}  // namespace gyrus
