#pragma once

#include "volume/image.h"

namespace gyrus {

/// The catchment basins of an upside-down relief, after flooding it to a depth (Hahn and Peitgen 2000).
struct Basins {
  /// Numbered from 0, or -1 where the relief is not positive.
  Image<i32> of_voxel;
  int count = 0;
};

/// A hill that rises at most `preflood` above the pass to a higher one joins it. Heights lie between 0 and 255.
Basins find_basins(const Image<float>& relief, float preflood);

/// For each basin, the sum over its voxels of a value between 0 and 1.
std::vector<double> basin_totals(const Basins& basins, const Image<float>& values);

Mask mask_of_basins(const Basins& basins, const std::vector<u8>& chosen);

}  // namespace gyrus
