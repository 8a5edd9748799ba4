#pragma once

#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// Non-local means (Buades, Coll and Morel 2005) for one offset: first each voxel's mismatch with its partner ...
struct MismatchAtOffset {
  View<const float> image;
  int offset;
  View<float> mismatch;
  GYRUS_HD void operator()(int i) const { mismatch[i] = square(image[i] - image[i + offset]); }
};
GYRUS_KERNEL(MismatchAtOffset);

/// ... then the weight of the pair, from the mismatch of the patches around them ...
struct WeighPatchPairs {
  View<const float> mismatch;
  int row, slice;
  float per_variance;
  View<float> weights;
  GYRUS_HD void operator()(int i) const {
    float total = 0;
    for (int z = 0; z < 3; ++z) {
      for (int y = 0; y < 3; ++y) {
        const int first = i + z * slice + y * row;
        total += mismatch[first] + mismatch[first + 1] + mismatch[first + 2];
      }
    }
    // Two patches of pure noise differ by twice its variance.
    weights[i] = square(std::max(0.F, 1 - square(total * per_variance / (27 * 5))));
  }
};
GYRUS_KERNEL(WeighPatchPairs);

/// ... which counts for both of its voxels.
struct AddPatchPairs {
  View<const float> image, weights;
  int offset;
  View<float> totals, total_weights;
  GYRUS_HD void operator()(int i) const {
    totals[i + offset] += weights[i] * image[i] + weights[i + offset] * image[i + 2 * offset];
    total_weights[i + offset] += weights[i] + weights[i + offset];
  }
};
GYRUS_KERNEL(AddPatchPairs);

struct DivideByPatchWeights {
  View<const float> image, total_weights;
  View<float> totals;
  GYRUS_HD void operator()(int i) const { totals[i] = image[i] == 0 ? 0 : totals[i] / total_weights[i]; }
};
GYRUS_KERNEL(DivideByPatchWeights);

/// What is left of a voxel after its six neighbours' mean, scaled to the size of the noise.
struct NoiseResidual {
  Grid<const float> image;
  Grid<float> residual;
  GYRUS_HD void operator()(int x, int y, int z) const {
    float total = 0;
    for (int k = 0; k < 6; ++k) total += image.clamped(Int3{x, y, z} + face_step(k));
    residual(x, y, z) = std::abs(image(x, y, z) - total / 6) * std::sqrt(6.F / 7);
  }
};
GYRUS_KERNEL(NoiseResidual);

/// For each block of voxels: the summed intensity of white and of grey matter, and the count of each.
struct SumTissuesInBlocks {
  Grid<const float> image, border;
  int block;
  float lowest, highest;
  Grid<Vec3> white, grey;
  GYRUS_HD void operator()(int x, int y, int z) const {
    Vec3 bright;
    Vec3 dark;
    for (int k = 0; k < block * block * block; ++k) {
      const float value = image.at_or(Int3{x, y, z} * block + Int3{k % block, k / block % block, k / block / block});
      if (value >= lowest && value <= highest) (value > border(x, y, z) ? bright : dark) += {value, 1, 0};
    }
    white(x, y, z) = bright;
    grey(x, y, z) = dark;
  }
};
GYRUS_KERNEL(SumTissuesInBlocks);

/// Half-way between the local means, each of which leans on the whole brain's where its tissue is scarce.
struct BorderBetweenTissues {
  View<const Vec3> white, grey;
  float usual_white, usual_grey, prior_count;
  View<float> border;
  GYRUS_HD void operator()(int i) const {
    border[i] = ((white[i].x + prior_count * usual_white) / (white[i].y + prior_count) +
                 (grey[i].x + prior_count * usual_grey) / (grey[i].y + prior_count)) /
                2;
  }
};
GYRUS_KERNEL(BorderBetweenTissues);

struct ClassifyWhite {
  Grid<const float> image, smooth, border;
  int block;
  float contrast, highest;
  Grid<u8> white;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = image(x, y, z);
    const float half = static_cast<float>(block - 1) / 2;
    bool is_white = false;
    if (value > 0 && value <= highest) {
      const float level =
          border.linear_clamped((voxel_centre(x, y, z) - Vec3{half, half, half}) / static_cast<float>(block));
      // Vessels and dura are as bright as thin white matter, but lie in darker surroundings.
      is_white = value > level && smooth(x, y, z) > level - 0.22F * contrast;
    }
    white(x, y, z) = is_white ? static_cast<u8>(std::clamp(value + 0.5F, float{least_white_value}, 249.F)) : 0;
  }
};
GYRUS_KERNEL(ClassifyWhite);

}  // namespace gyrus
