// What kernels see of an atlas.
#pragma once

#include "volume/grid.h"

namespace gyrus {

/// One structure in one cell: how likely it is there, and how it looks.
struct AtlasEntry {
  float prior, mean, deviation;
  /// An index into the atlas's structures.
  i32 structure;
};

struct AtlasCells {
  Int3 size;
  View<const i32> first;
  View<const AtlasEntry> entries;

  /// The most probable first. Empty outside the grid, and where the atlas knows nothing.
  GYRUS_HD View<const AtlasEntry> at(Int3 p) const {
    const Grid<const i32> layout{first, size};
    if (!layout.contains(p)) return {};
    const i64 cell = layout.index(p);
    return entries.part(first[cell], first[cell + 1] - first[cell]);
  }
};

/// How a structure in one scan differs from the atlas's.
struct Appearance {
  float scale = 1, offset = 0, spread = 1;
  bool brain = true;

  GYRUS_HD float mean(const AtlasEntry& entry) const { return scale * entry.mean + offset; }
  GYRUS_HD float deviation(const AtlasEntry& entry) const { return spread * entry.deviation; }
};

/// Student's t with seven degrees of freedom: nearly normal, but one odd voxel cannot dominate.
GYRUS_HD inline float intensity_density(float value, float mean, float deviation) {
  const float inverse = 1 / deviation;
  return 0.455F * inverse / square(square(1 + 0.2F * square((value - mean) * inverse)));
}

}  // namespace gyrus
