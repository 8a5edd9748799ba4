// Sets a hemisphere's regions against where they lie in the average brain. This uses no sphere, so it shows where a
// registration has slipped.
#pragma once

#include <span>
#include <vector>

#include "compute/math.h"

namespace gyrus {

/// Vertices with a region each, which is 0 or less for none.
struct PlacedRegions {
  std::span<const Vec3> places;
  std::span<const i32> regions;
};

struct StrayRegion {
  int region = 0;
  /// The share of the region that lies far from the average brain's; 1 if it is missing.
  double share = 0;
  /// Its furthest vertex, or where it should be.
  Vec3 place;
  bool is_missing = false;
};

/// The worst one, once an affine map has laid the two brains' regions over each other.
StrayRegion most_stray_region(const PlacedRegions& own, const PlacedRegions& average);

}  // namespace gyrus
