#pragma once

#include "registration/atlas_cells.h"
#include "volume/voxel_map.h"

namespace gyrus {

/// Posterior-weighted sums for each slice and structure, in fixed point. With m the atlas's mean and v the scan's
/// value, both in white levels: 1, m, v, m m, m v, and the squared standard score.
struct TallyIntensities {
  static constexpr int figures = 6;
  static constexpr float unit = 1 << 20;

  AtlasCells atlas;
  View<const Appearance> appearances;
  Grid<const float> scan;
  VoxelMap to_scan;
  float per_atlas_white, per_scan_white;
  bool by_prior_alone;
  View<i64> tallies;

  GYRUS_HD float weight_of(const AtlasEntry& entry, float value) const {
    const Appearance look = appearances[entry.structure];
    return by_prior_alone ? entry.prior
                          : entry.prior * intensity_density(value, look.mean(entry), look.deviation(entry));
  }

  /// Every other cell is enough.
  GYRUS_HD void operator()(int half_x, int y, int z) const {
    const Int3 cell{2 * half_x + (y + z) % 2, y, z};
    const auto entries = atlas.at(cell);
    if (entries.empty() || (entries[0].structure == 0 && entries[0].prior > 0.9F)) return;
    const float value = scan.nearest(to_scan(cell.as<float>()));
    if (!(value > 0)) return;
    float total = 1e-30F;
    for (int k = 0; k < entries.size(); ++k) total += weight_of(entries[k], value);
    for (int k = 0; k < entries.size(); ++k) {
      const AtlasEntry entry = entries[k];
      const float weight = weight_of(entry, value) / total;
      if (weight < 0.01F || entry.structure == 0) continue;
      const Appearance look = appearances[entry.structure];
      const float m = entry.mean * per_atlas_white;
      const float v = std::min(value * per_scan_white, 1e3F);
      const float score = std::min(square((value - look.mean(entry)) / look.deviation(entry)), 9.F);
      const std::array<float, figures> terms{1, m, v, m * m, m * v, score};
      for (int figure = 0; figure < figures; ++figure) {
        atomic_add(tallies[(z * appearances.size() + entry.structure) * figures + figure],
                   static_cast<i64>(weight * terms[figure] * unit));
      }
    }
  }
};
GYRUS_KERNEL(TallyIntensities);

}  // namespace gyrus
