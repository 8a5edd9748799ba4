#pragma once

#include "registration/normal_equations.h"
#include "volume/grid.h"

namespace gyrus {

/// A point of the atlas with its two expected intensities, each with zero mean and unit norm over all points.
struct PoseSample {
  Vec3 place;
  float brain, head;
};

struct PoseScore {
  float brain, head;
};

/// Index: the shift fastest, then the turn.
struct ScorePoses {
  Grid<const float> scan;
  View<const PoseSample> samples;
  View<const Affine> turns;
  View<const Vec3> shifts;
  View<PoseScore> scores;

  GYRUS_HD void operator()(int pose) const {
    Affine to_scan = turns[pose / shifts.size()];
    to_scan.offset += shifts[pose % shifts.size()];
    float total = 0;
    float squares = 0;
    PoseScore score{0, 0};
    for (int k = 0; k < samples.size(); ++k) {
      const float value = scan.nearest(to_scan(samples[k].place));
      total += value;
      squares += value * value;
      score.brain += value * samples[k].brain;
      score.head += value * samples[k].head;
    }
    const float spread = squares - total * total / static_cast<float>(samples.size());
    const float scale = spread > 1e-3F * squares ? 1 / std::sqrt(spread) : 0;
    scores[pose] = {score.brain * scale, score.head * scale};
  }
};
GYRUS_KERNEL(ScorePoses);

/// Regresses the scan on the template's motions, the template and a constant. Steps follow the template's
/// gradient, since the scan's is mostly detail that an average lacks.
struct SumTemplateFit {
  static constexpr int terms = 15, sums = product_count(terms);
  Grid<const float> scan, expected;
  View<const i32> voxels;
  /// From the template's voxels.
  Affine to_scan, to_place;
  /// From a gradient per voxel to one per millimetre.
  Affine to_slope;

  GYRUS_HD void operator()(int index, Sums<sums>& total) const {
    const Int3 voxel = expected.position(voxels[index]);
    const Vec3 p = to_scan(voxel.as<float>());
    if (!scan.contains(round_to_int(p))) return;
    Vec3 gradient;
    for (int axis = 0; axis < 3; ++axis)
      gradient[axis] =
          (expected.clamped(voxel + face_step(2 * axis)) - expected.clamped(voxel - face_step(2 * axis))) / 2;
    std::array<float, terms> row{};
    set_motion_terms(row, to_slope.transposed_linear(gradient), to_place(voxel.as<float>()));
    row[12] = expected(voxel);
    row[13] = 1;
    row[14] = scan.linear_clamped(p);
    add_products(row, 1, total);
  }
};
GYRUS_KERNEL(SumTemplateFit);

}  // namespace gyrus
