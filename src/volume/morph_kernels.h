#pragma once

#include "volume/voxel_map.h"

namespace gyrus {

/// In place. What is left of each node's position once the morph's linear part is taken out.
struct PositionsToDisplacements {
  Grid<Vec3> nodes;
  Affine to_lattice;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 position = nodes(x, y, z);
    nodes(x, y, z) = position == Vec3{} ? Vec3{} : to_lattice(position) - voxel_centre(x, y, z);
  }
};
GYRUS_KERNEL(PositionsToDisplacements);

struct InvertDisplacements {
  Grid<const Vec3> forward;
  Grid<Vec3> inverse;

  GYRUS_HD Affine derivative(Vec3 p) const {
    const Int3 low = each_max(each_min(floor_to_int(p), forward.size - Int3{2, 2, 2}), {0, 0, 0});
    const Vec3 t = each_min(each_max(p - low.as<float>(), {0, 0, 0}), {1, 1, 1});
    const auto c = forward.corners(low);
    const auto across = [&](int step, int a, int b, float ta, float tb) {
      return forward.mix(forward.mix(c[step] - c[0], c[a + step] - c[a], ta),
                         forward.mix(c[b + step] - c[b], c[a + b + step] - c[a + b], ta), tb);
    };
    return {Vec3{1, 0, 0} + across(1, 2, 4, t.y, t.z),
            Vec3{0, 1, 0} + across(2, 1, 4, t.x, t.z),
            Vec3{0, 0, 1} + across(4, 1, 2, t.x, t.y),
            {}};
  }

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 goal = voxel_centre(x, y, z);
    Vec3 p = goal;
    Vec3 miss = forward(x, y, z);
    float reach = 1;
    for (int round = 0; round < 40 && dot(miss, miss) > 1e-4F; ++round) {
      const Affine slope = derivative(p);
      const Vec3 step = round > 0 && slope.determinant() > 1e-3F ? slope.inverse().linear(miss) : miss;
      const Vec3 trial = p - step * reach;
      const Vec3 trial_miss = trial + forward.linear_clamped(trial) - goal;
      // On a crease between cells no step may help, so a short one is taken regardless.
      if (dot(trial_miss, trial_miss) < dot(miss, miss) || reach < 0.1F) {
        p = trial;
        miss = trial_miss;
        reach = std::min(1.F, 2 * reach);
      } else {
        reach /= 2;
      }
    }
    inverse(x, y, z) = p - goal;
  }
};
GYRUS_KERNEL(InvertDisplacements);

struct MapVoxelCentres {
  VoxelMap map;
  Grid<Vec3> positions;
  GYRUS_HD void operator()(int x, int y, int z) const { positions(x, y, z) = map(voxel_centre(x, y, z)); }
};
GYRUS_KERNEL(MapVoxelCentres);

struct SmallestCellJacobian {
  Grid<const Vec3> positions;
  /// Negative if the two grids differ in handedness.
  float scale;
  View<u32> smallest;
  GYRUS_HD void operator()(int x, int y, int z) const {
    auto corners = positions.corners({x, y, z});
    for (Vec3& corner : corners) corner *= scale;
    atomic_min(smallest[0], ordered_bits(smallest_corner_jacobian(corners)));
  }
};
GYRUS_KERNEL(SmallestCellJacobian);

}  // namespace gyrus
