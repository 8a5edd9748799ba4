#pragma once

#include "mesh/point_grid.h"

namespace gyrus {

/// Counts each cell's points, and stores them if the grid's starts are known.
struct SortPointsIntoCells {
  PointGridView grid;
  View<const Vec3> points;
  View<i32> counts;
  View<IndexedPoint> sorted;
  GYRUS_HD void operator()(int i) const {
    const int cell = grid.index_of(grid.cell_of(points[i]));
    const int place = atomic_add(counts[cell], 1);
    if (!grid.start.empty()) sorted[grid.start[cell] + place] = {points[i], i};
  }
};
GYRUS_KERNEL(SortPointsIntoCells);

struct FindNearestPoints {
  PointGridView grid;
  View<const Vec3> queries;
  View<i32> nearest;
  GYRUS_HD void operator()(int i) const { nearest[i] = grid.nearest(queries[i], 1e9F).index; }
};
GYRUS_KERNEL(FindNearestPoints);

}  // namespace gyrus
