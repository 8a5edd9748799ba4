#pragma once

#include "volume/grid.h"

namespace gyrus {

/// A value that is not finite becomes the mean of its face neighbours if most of those are, and stays otherwise.
struct FillLoneGaps {
  Grid<const float> scan;
  Grid<float> filled;
  GYRUS_HD void operator()(int x, int y, int z) const {
    float value = scan(x, y, z);
    if (!std::isfinite(value)) {
      float total = 0;
      float count = 0;
      for (int k = 0; k < 6; ++k) {
        const float near = scan.clamped(Int3{x, y, z} + face_step(k));
        total += std::isfinite(near) ? near : 0;
        count += std::isfinite(near) ? 1 : 0;
      }
      if (count > 3) value = total / count;
    }
    filled(x, y, z) = value;
  }
};
GYRUS_KERNEL(FillLoneGaps);

/// The least bend along any axis. Tissue is smooth along at least one, even at an edge, and noise along none.
struct MeasureRoughness {
  Grid<const float> scan;
  float most;
  Grid<float> roughness;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 here{x, y, z};
    float least = most;
    for (int axis = 0; axis < 3; ++axis) {
      const Int3 step = face_step(2 * axis);
      least = std::min(least, std::abs(scan.clamped(here + step) + scan.clamped(here - step) - 2 * scan(here)));
    }
    roughness(here) = least;
  }
};
GYRUS_KERNEL(MeasureRoughness);

}  // namespace gyrus
