#include "mesh/point_grid.h"

#include "compute/primitives.h"
#include "mesh/mesh.h"
#include "mesh/point_grid_kernels.h"

namespace gyrus {

PointGrid::PointGrid(Device& device, View<const Vec3> points, float cell_size) : points_(device, points.size()) {
  constexpr float most_cells_across = 128;
  const Bounds bounds = bounds_of(device, points);
  const Vec3 extent = bounds.high - bounds.low;
  cell_size = std::max(cell_size, std::max({extent.x, extent.y, extent.z, 1e-3F}) / most_cells_across);
  view_ = {bounds.low, cell_size, floor_to_int(extent / cell_size) + Int3{1, 1, 1}, {}, points_};

  Buffer<i32> counts = filled<i32>(device, view_.size.x * view_.size.y * view_.size.z);
  launch(device, points.size(), SortPointsIntoCells{view_, points, counts, points_});
  start_ = exclusive_scan(device, counts);
  view_.start = start_;
  fill(counts, 0);
  launch(device, points.size(), SortPointsIntoCells{view_, points, counts, points_});
}

Buffer<i32> nearest_on_sphere(Device& device, View<const Vec3> points, View<const Vec3> queries) {
  const float radius = bounds_of(device, points).high.x;
  const auto spacing = static_cast<float>(radius * std::sqrt(4 * pi / points.size()));
  const PointGrid grid(device, points, 2 * spacing);
  Buffer<i32> nearest(device, queries.size());
  launch(device, queries.size(), FindNearestPoints{grid, queries, nearest});
  return nearest;
}

}  // namespace gyrus
