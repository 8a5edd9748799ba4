#pragma once

#include "volume/voxel_map.h"

namespace gyrus {

/// Map is Affine or VoxelMap.
template <class Map>
struct ResampleLinear {
  Grid<const float> source;
  Map to_source;
  Grid<float> target;
  GYRUS_HD void operator()(int x, int y, int z) const {
    // The outer half of an edge voxel has that voxel's value, rather than fading to zero.
    const Vec3 p = to_source(voxel_centre(x, y, z));
    target(x, y, z) = source.contains(round_to_int(p)) ? source.linear_clamped(p) : 0;
  }
};
GYRUS_KERNEL(ResampleLinear<Affine>);
GYRUS_KERNEL(ResampleLinear<VoxelMap>);

template <class T, class Map = Affine>
struct ResampleNearest {
  Grid<const T> source;
  Map to_source;
  Grid<T> target;
  GYRUS_HD void operator()(int x, int y, int z) const {
    target(x, y, z) = source.nearest(to_source(voxel_centre(x, y, z)));
  }
};
GYRUS_KERNEL(ResampleNearest<u8>);
GYRUS_KERNEL(ResampleNearest<i32>);
GYRUS_KERNEL(ResampleNearest<float>);
GYRUS_KERNEL(ResampleNearest<i32, VoxelMap>);
GYRUS_KERNEL(ResampleNearest<float, VoxelMap>);

/// Sums the spline whose coefficients are `source`.
struct ResampleSpline {
  Grid<const float> source;
  Affine to_source;
  Grid<float> target;

  GYRUS_HD static std::array<float, 4> weights(float t) {
    const float u = 1 - t;
    return {u * u * u / 6, 2.F / 3 - t * t * (1 - t / 2), 2.F / 3 - u * u * (1 - u / 2), t * t * t / 6};
  }

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 p = to_source(voxel_centre(x, y, z));
    float value = 0;
    if (source.contains(round_to_int(p))) {
      const Int3 cell = floor_to_int(p);
      const Vec3 t = p - cell.as<float>();
      const auto along_x = weights(t.x);
      const auto along_y = weights(t.y);
      const auto along_z = weights(t.z);
      for (int k = 0; k < 4; ++k) {
        for (int j = 0; j < 4; ++j) {
          float row = 0;
          for (int i = 0; i < 4; ++i) row += along_x[i] * source.clamped(cell + Int3{i - 1, j - 1, k - 1});
          value += along_z[k] * along_y[j] * row;
        }
      }
    }
    target(x, y, z) = value;
  }
};
GYRUS_KERNEL(ResampleSpline);

struct AverageBlocks {
  Grid<const float> fine;
  int factor;
  Grid<float> coarse;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 low = Int3{x, y, z} * factor;
    const Int3 span = each_min({factor, factor, factor}, fine.size - low);
    float total = 0;
    for (int k = 0; k < span.z; ++k) {
      for (int j = 0; j < span.y; ++j) {
        for (int i = 0; i < span.x; ++i) total += fine(low + Int3{i, j, k});
      }
    }
    coarse(x, y, z) = total / static_cast<float>(span.x * span.y * span.z);
  }
};
GYRUS_KERNEL(AverageBlocks);

}  // namespace gyrus
