#pragma once

#include "volume/grid.h"

namespace gyrus {

/// Voxels that lie in the window together with their face neighbours, which keeps out partial volumes.
struct MarkControlPoints {
  Grid<const float> image;
  Grid<const u8> region;
  float low, high;
  Grid<u8> points;

  GYRUS_HD bool in_window(Int3 p) const { return image.clamped(p) >= low && image.clamped(p) <= high; }

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 here{x, y, z};
    bool is_point = (region.empty() || region(here) != 0) && in_window(here);
    for (int k = 0; k < 6 && is_point; ++k) is_point = in_window(here + face_step(k));
    points(here) = is_point ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkControlPoints);

/// For each block, the density of control points, and that times their mean log intensity over `level`.
struct PoolControlPoints {
  Grid<const float> image;
  Grid<const u8> points;
  float level;
  int factor;
  Grid<float> totals, weights;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 low = Int3{x, y, z} * factor;
    const Int3 high = each_min(low + Int3{factor, factor, factor}, image.size);
    float total = 0;
    float count = 0;
    for (int k = low.z; k < high.z; ++k) {
      for (int j = low.y; j < high.y; ++j) {
        for (int i = low.x; i < high.x; ++i) {
          const bool counts = points(i, j, k) != 0 && image(i, j, k) > 0;
          total += counts ? image(i, j, k) : 0;
          count += counts ? 1.F : 0.F;
        }
      }
    }
    const float density = count / static_cast<float>(factor * factor * factor);
    weights(x, y, z) = density;
    totals(x, y, z) = count > 0 ? density * std::log(total / (count * level)) : 0;
  }
};
GYRUS_KERNEL(PoolControlPoints);

/// Halves whatever part of a difference between neighbours exceeds `step`.
struct LimitFieldSlope {
  Grid<const float> field;
  Vec3 step;
  Grid<float> limited;
  GYRUS_HD void operator()(int x, int y, int z) const {
    float lowest_ceiling = field(x, y, z);
    float highest_floor = field(x, y, z);
    for (int k = 0; k < 6; ++k) {
      const float neighbour = field.clamped(Int3{x, y, z} + face_step(k));
      lowest_ceiling = std::min(lowest_ceiling, neighbour + step[k / 2]);
      highest_floor = std::max(highest_floor, neighbour - step[k / 2]);
    }
    limited(x, y, z) = (lowest_ceiling + highest_floor) / 2;
  }
};
GYRUS_KERNEL(LimitFieldSlope);

}  // namespace gyrus
