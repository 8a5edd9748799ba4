#pragma once

#include "volume/grid.h"

namespace gyrus {

/// Points each voxel at its highest neighbour, or at itself on a summit. Of equal heights the later voxel is higher.
struct PointUphill {
  Grid<const float> relief;
  View<i32> uphill;
  View<u8> is_summit;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const int here = static_cast<int>(relief.index(x, y, z));
    int best = here;
    for (int k = 0; k < 6 && relief[here] > 0; ++k) {
      const Int3 p = Int3{x, y, z} + face_step(k);
      if (!relief.contains(p)) continue;
      const int there = static_cast<int>(relief.index(p));
      if (relief[there] > relief[best] || (relief[there] == relief[best] && there > best)) best = there;
    }
    uphill[here] = relief[here] > 0 ? best : -1;
    is_summit[here] = uphill[here] == here ? 1 : 0;
  }
};
GYRUS_KERNEL(PointUphill);

/// Replaces a summit's pointer by -2 - its number.
struct NumberSummits {
  View<const i32> summits;
  View<const float> relief;
  View<i32> uphill;
  View<float> heights;
  GYRUS_HD void operator()(int number) const {
    uphill[summits[number]] = -2 - number;
    heights[number] = relief[summits[number]];
  }
};
GYRUS_KERNEL(NumberSummits);

struct ClimbToSummit {
  View<const i32> uphill;
  View<i32> hills;
  GYRUS_HD void operator()(int voxel) const {
    int next = uphill[voxel];
    while (next >= 0) next = uphill[next];
    hills[voxel] = -2 - next;
  }
};
GYRUS_KERNEL(ClimbToSummit);

/// Face 3 * voxel + axis lies between the voxel and its next along the axis.
struct MarkRidgeFaces {
  Grid<const i32> hills;
  View<u8> on_ridge;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const int hill = hills(x, y, z);
    for (int axis = 0; axis < 3; ++axis) {
      const int other = hills.at_or(Int3{x, y, z} + face_step(2 * axis), -1);
      on_ridge[3 * hills.index(x, y, z) + axis] = hill >= 0 && other >= 0 && other != hill ? 1 : 0;
    }
  }
};
GYRUS_KERNEL(MarkRidgeFaces);

struct HillPass {
  i32 hill, other;
  float height;
};

struct DescribePasses {
  static constexpr int key_bits = 16;
  Grid<const i32> hills;
  View<const float> relief;
  View<const i32> faces;
  View<HillPass> passes;
  /// Lower for higher passes.
  View<u64> keys;
  GYRUS_HD void operator()(int index) const {
    const int voxel = faces[index] / 3;
    const i64 next = voxel + hills.index(face_step(2 * (faces[index] % 3)));
    passes[index] = {hills[voxel], hills[next], std::min(relief[voxel], relief[next])};
    keys[index] = 65535 - static_cast<u64>(std::min(passes[index].height, 255.F) * 256);
  }
};
GYRUS_KERNEL(DescribePasses);

struct RenumberBasins {
  View<const i32> numbers;
  View<i32> basins;
  GYRUS_HD void operator()(int voxel) const {
    if (basins[voxel] >= 0) basins[voxel] = numbers[basins[voxel]];
  }
};
GYRUS_KERNEL(RenumberBasins);

struct AddUpBasinRows {
  static constexpr int unit = 1024;
  Grid<const i32> basins;
  Grid<const float> values;
  View<i64> totals;
  GYRUS_HD void operator()(int y, int z, int /*unused*/) const {
    i64 run = 0;
    for (int x = 0; x < basins.size.x; ++x) {
      run += round_to_int(values(x, y, z) * unit);
      const int basin = basins(x, y, z);
      if (basins.at_or({x + 1, y, z}, -2) == basin) continue;
      if (basin >= 0 && run != 0) atomic_add(totals[basin], run);
      run = 0;
    }
  }
};
GYRUS_KERNEL(AddUpBasinRows);

}  // namespace gyrus
