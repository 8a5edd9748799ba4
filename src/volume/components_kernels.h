#pragma once

#include "compute/union_find.h"
#include "volume/grid.h"

namespace gyrus {

/// Starts every run of equal values along x as one set.
struct LinkRuns {
  Grid<const u8> values;
  View<i32> parents;
  GYRUS_HD void operator()(int y, int z, int /*unused*/) const {
    const int row = static_cast<int>(values.index(0, y, z));
    int start = row;
    for (int i = row; i < row + values.size.x; ++i) {
      if (values[i] != values[start]) start = i;
      parents[i] = values[i] != 0 ? start : -1;
    }
  }
};
GYRUS_KERNEL(LinkRuns);

struct JoinRuns {
  Grid<const u8> values;
  /// How many coordinates may differ between neighbours.
  int most_steps;
  View<i32> parents;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 here{x, y, z};
    const u8 value = values(here);
    if (value == 0) return;
    const bool continues_run = values.at_or({x - 1, y, z}) == value;
    const int rows = most_steps == 1 ? 2 : 4;
    for (int row = 0; row < rows; ++row) {
      const Int3 step = row == 0 ? Int3{0, -1, 0} : Int3{0, row == 1 ? 0 : 2 * row - 5, -1};
      const int reach = (row < 2 ? 1 : 2) < most_steps ? 1 : 0;
      for (int dx = -reach; dx <= reach; ++dx) {
        const Int3 there = here + step + Int3{dx, 0, 0};
        // The voxel before has already joined these two runs.
        if (values.at_or(there) != value || (continues_run && values.at_or(there - Int3{1, 0, 0}) == value)) continue;
        join_sets(parents, static_cast<int>(values.index(here)), static_cast<int>(values.index(there)));
      }
    }
  }
};
GYRUS_KERNEL(JoinRuns);

struct PointAtRoots {
  View<i32> parents;
  GYRUS_HD void operator()(int i) const {
    if (atomic_load(parents[i]) >= 0) atomic_min(parents[i], find_root(parents, i));
  }
};
GYRUS_KERNEL(PointAtRoots);

struct CountComponentRuns {
  Grid<const i32> components;
  View<i32> sizes;
  GYRUS_HD void operator()(int y, int z, int /*unused*/) const {
    for (int x = 0, start = 0; x < components.size.x; ++x) {
      const int root = components(x, y, z);
      if (x + 1 < components.size.x && components(x + 1, y, z) == root) continue;
      if (root >= 0) atomic_add(sizes[root], x + 1 - start);
      start = x + 1;
    }
  }
};
GYRUS_KERNEL(CountComponentRuns);

/// Leaves the size in the upper half of `best` and the inverted root in the lower, so that ties go to the lowest root.
struct FindLargestComponent {
  View<const i32> sizes;
  View<u64> best;
  GYRUS_HD void operator()(int i) const {
    if (sizes[i] > 0) atomic_max(best[0], static_cast<u64>(sizes[i]) << 32U | ~static_cast<u32>(i));
  }
};
GYRUS_KERNEL(FindLargestComponent);

struct MarkLargestComponent {
  View<const i32> components;
  View<const u64> best;
  View<u8> mask;
  GYRUS_HD void operator()(int i) const {
    const auto root = static_cast<i32>(~static_cast<u32>(best[0]));
    mask[i] = root >= 0 && components[i] == root ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkLargestComponent);

}  // namespace gyrus
