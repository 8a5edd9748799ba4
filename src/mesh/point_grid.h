// Nearest-point search, for use inside kernels.
#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

struct alignas(16) IndexedPoint {
  Vec3 position;
  int index;
};

struct NearestPoint {
  /// -1 if there is none.
  int index;
  float squared_distance;
  Vec3 position;
};

struct PointGridView {
  Vec3 origin;
  float cell_size;
  Int3 size;
  View<const i32> start;
  View<const IndexedPoint> points;

  GYRUS_HD Int3 cell_of(Vec3 p) const {
    const Vec3 last = (size - Int3{1, 1, 1}).as<float>();
    return each_min(each_max((p - origin) * (1 / cell_size), {0, 0, 0}), last).as<int>();
  }
  GYRUS_HD int index_of(Int3 cell) const { return (cell.z * size.y + cell.y) * size.x + cell.x; }

  /// The nearest point closer than `reach` that `accept(IndexedPoint)` allows. Ties go to the lower index.
  template <class Accept>
  GYRUS_HD NearestPoint nearest(Vec3 query, float reach, const Accept& accept) const {
    NearestPoint best{-1, reach * reach};
    for (float radius = std::min(0.7F * cell_size, reach);;) {
      const Int3 low = cell_of(query - Vec3{radius, radius, radius});
      const Int3 high = cell_of(query + Vec3{radius, radius, radius});
      for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
          for (int i = start[index_of({low.x, y, z})], stop = start[index_of({high.x, y, z}) + 1]; i < stop; ++i) {
            const IndexedPoint point = points[i];
            const float squared = length_squared(point.position - query);
            if (squared > best.squared_distance || (squared == best.squared_distance && point.index > best.index))
              continue;
            if (accept(point)) best = {point.index, squared, point.position};
          }
        }
      }
      if (radius >= reach || best.squared_distance <= radius * radius) return best;
      radius = best.index >= 0 ? 1.001F * std::sqrt(best.squared_distance) : std::min(2.5F * radius, reach);
    }
  }

  GYRUS_HD NearestPoint nearest(Vec3 query, float reach) const {
    return nearest(query, reach, [](const IndexedPoint& /*point*/) { return true; });
  }
};

/// Points sorted into cubic cells. A cell about twice their spacing is best.
class PointGrid {
 public:
  /// There must be a point.
  PointGrid(Device& device, View<const Vec3> points, float cell_size);
  operator PointGridView() const { return view_; }

 private:
  Buffer<i32> start_;
  Buffer<IndexedPoint> points_;
  PointGridView view_;
};

/// For each query, the index of the nearest point. Both lie on spheres of one radius about the origin.
Buffer<i32> nearest_on_sphere(Device& device, View<const Vec3> points, View<const Vec3> queries);

}  // namespace gyrus
