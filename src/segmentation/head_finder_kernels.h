#pragma once

#include "compute/kernel.h"

namespace gyrus {

/// The scores are those of the background, the fluid and the brain.
struct ShareOutHead {
  View<const float> scores;
  View<float> cavity, brain;
  GYRUS_HD void operator()(int i) const {
    const float* own = &scores[3 * i64{i}];
    const float best = std::max(own[0], std::max(own[1], own[2]));
    const Vec3 odds{std::exp(own[0] - best), std::exp(own[1] - best), std::exp(own[2] - best)};
    const float total = odds.x + odds.y + odds.z;
    cavity[i] = (odds.y + odds.z) / total;
    brain[i] = odds.z / total;
  }
};
GYRUS_KERNEL(ShareOutHead);

/// From the distances to the nearest voxel centre on each side. The outline runs between two such centres.
struct SignDistances {
  View<const float> to_inside, to_outside;
  float half_voxel, reach;
  View<float> distance;
  GYRUS_HD void operator()(int i) const {
    distance[i] = std::clamp(to_inside[i] > 0 ? to_inside[i] - half_voxel : half_voxel - to_outside[i], -reach, reach);
  }
};
GYRUS_KERNEL(SignDistances);

}  // namespace gyrus
