// How fine labels settle what a scan leaves open about the white and the pial surface.
#pragma once

#include "surface/border_kernels.h"

namespace gyrus {

/// 1 for the labels that the white surface encloses.
struct MarkEnclosedLabels {
  View<const i32> labels;
  View<float> marks;
  GYRUS_HD void operator()(int i) const {
    const CerebralPart part = part_of(labels[i]);
    marks[i] = part == CerebralPart::white || (part >= CerebralPart::lesion && part <= CerebralPart::putamen) ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkEnclosedLabels);

/// Mixes in the picture that the labels draw. Where the scan has an edge the two agree; where it has none, as along a
/// faint strand, the labels supply one.
struct BlendInLabels {
  View<const float> enclosed;
  BorderLevels levels;
  float share;
  View<float> image;
  GYRUS_HD void operator()(int i) const {
    const float drawn = levels.between(enclosed[i]);
    // The fluid stays dark, since the border is sought inside the cortex's outer edge.
    if (image[i] > levels.grey || enclosed[i] > 0.2F) image[i] += share * (drawn - image[i]);
  }
};
GYRUS_KERNEL(BlendInLabels);

/// For each block of voxels, the summed intensity of its labelled cortex and their count. Only voxels with cortex on
/// all sides count, since the others are mixed.
struct SumPureCortex {
  static constexpr int block = 2, sums = 2;
  Grid<const float> image;
  Grid<const i32> labels;
  Grid<Vec3> totals;
  GYRUS_HD void operator()(int x, int y, int z, Sums<sums>& all) const {
    Vec3 total;
    for (int k = 0; k < block * block * block; ++k) {
      const Int3 voxel = Int3{x, y, z} * block + Int3{k % block, k / block % block, k / block / block};
      bool is_pure = part_of(labels.at_or(voxel)) == CerebralPart::cortex;
      for (int side = 0; side < 6 && is_pure; ++side) is_pure = labels.at_or(voxel + face_step(side)) == labels(voxel);
      if (is_pure) total += {image(voxel), 1, 0};
    }
    totals(x, y, z) = total;
    all[0] += total.x;
    all[1] += total.y;
  }
};
GYRUS_KERNEL(SumPureCortex);

/// Brings the cortex to one level throughout. It is darker at the poles and under the temporal lobes, where the pial
/// surface would otherwise stop inside it.
struct LevelCortex {
  Grid<const Vec3> near;
  float usual;
  Grid<float> image;
  GYRUS_HD void operator()(int x, int y, int z) const {
    // In voxels of cortex for each block: where there is hardly any, nothing changes.
    constexpr float doubt = 0.02F;
    const Vec3 total = near.linear_clamped((voxel_centre(x, y, z) - Vec3{0.5F, 0.5F, 0.5F}) / SumPureCortex::block);
    image(x, y, z) *= (total.y + doubt) * usual / (total.x + doubt * usual);
  }
};
GYRUS_KERNEL(LevelCortex);

}  // namespace gyrus
