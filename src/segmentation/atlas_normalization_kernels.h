#pragma once

#include "registration/atlas_cells.h"
#include "volume/voxel_map.h"

namespace gyrus {

/// Candidates lie where a white structure is probable. Roughness is the spread of the neighbours over the voxel's
/// value.
struct FindWhiteCandidates {
  AtlasCells atlas;
  /// For each structure; 0 unless it is white.
  View<const float> levels;
  Grid<const float> scan;
  VoxelMap to_cells;
  float least_prior;
  Grid<u8> structures;
  Grid<float> log_gains, roughness;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = scan(x, y, z);
    structures(x, y, z) = 0;
    log_gains(x, y, z) = roughness(x, y, z) = 0;
    if (!(value > 0)) return;
    const auto entries = atlas.at(round_to_int(to_cells(voxel_centre(x, y, z))));
    if (entries.empty() || entries[0].prior < least_prior || levels[entries[0].structure] == 0) return;
    float total = 0;
    float squares = 0;
    for (int k = 0; k < 27; ++k) {
      const float other = scan.at_or({x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1}) / value - 1;
      total += other;
      squares += other * other;
    }
    structures(x, y, z) = static_cast<u8>(entries[0].structure);
    // The neighbourhood's mean, since a voxel's own noise would decide whether it is picked.
    log_gains(x, y, z) = std::log(levels[entries[0].structure] / (value * std::max(1 + total / 27, 0.01F)));
    roughness(x, y, z) = std::sqrt(std::max(squares / 27 - square(total / 27), 0.F));
  }
};
GYRUS_KERNEL(FindWhiteCandidates);

/// A roughness below 0 marks a manual point.
struct AddManualControlPoints {
  View<const Int3> points;
  Grid<const float> scan;
  u8 white;
  float level;
  Grid<u8> structures;
  Grid<float> log_gains, roughness;
  GYRUS_HD void operator()(int i) const {
    if (!(scan.at_or(points[i]) > 0)) return;
    structures(points[i]) = white;
    log_gains(points[i]) = std::log(level / scan(points[i]));
    roughness(points[i]) = -1;
  }
};
GYRUS_KERNEL(AddManualControlPoints);

/// For each block of the scan, picks the control points and adds up their weight (x) and weighted miss (y).
struct GatherControlPoints {
  static constexpr float manual_weight = 100;
  Grid<const u8> structures;
  Grid<const float> log_gains, roughness, field;
  /// The largest miss, for each structure.
  View<const float> tolerances;
  int block;
  float most_roughness;
  Grid<u8> picked;
  Grid<Vec3> totals;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 low = Int3{x, y, z} * block;
    const Int3 high = each_min(low + Int3{block, block, block}, structures.size);
    Vec3 total;
    for (Int3 p = low; p.z < high.z; ++p.z) {
      for (p.y = low.y; p.y < high.y; ++p.y) {
        for (p.x = low.x; p.x < high.x; ++p.x) {
          const float miss = log_gains(p) - field(x, y, z);
          const bool manual = roughness(p) < 0;
          const bool fits = structures(p) != 0 &&
                            (manual || (roughness(p) <= most_roughness && std::abs(miss) < tolerances[structures(p)]));
          picked(p) = fits ? structures(p) : 0;
          if (fits) total += Vec3{1, miss, 0} * (manual ? manual_weight : 1);
        }
      }
    }
    totals(x, y, z) = total;
  }
};
GYRUS_KERNEL(GatherControlPoints);

/// Far from all control points the field stays as it was.
struct UpdateGainField {
  View<const Vec3> smoothed_totals;
  float inertia;
  View<float> field;
  GYRUS_HD void operator()(int i) const { field[i] += smoothed_totals[i].y / (smoothed_totals[i].x + inertia); }
};
GYRUS_KERNEL(UpdateGainField);

struct ApplyGainField {
  Grid<const float> scan, field;
  Affine to_field;
  Grid<float> result;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = scan(x, y, z);
    result(x, y, z) = value == 0 ? 0 : value * std::exp(field.linear_clamped(to_field(voxel_centre(x, y, z))));
  }
};
GYRUS_KERNEL(ApplyGainField);

struct LookUpByStructure {
  View<const u8> structures;
  View<const float> table;
  View<float> values;
  GYRUS_HD void operator()(int i) const { values[i] = table[structures[i]]; }
};
GYRUS_KERNEL(LookUpByStructure);

}  // namespace gyrus
