#pragma once

#include "volume/aseg_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// The voxels of left white matter that touch the right's, and the reverse.
struct MarkWhiteSeam {
  Grid<const i32> labels;
  Grid<u8> seam;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const i32 label = labels(x, y, z);
    bool touches = false;
    if (label == aseg::left_white || label == aseg::right_white) {
      for (int k = 0; k < 6; ++k)
        touches = touches || labels.at_or(Int3{x, y, z} + face_step(k)) == aseg::left_white + aseg::right_white - label;
    }
    seam(x, y, z) = touches ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkWhiteSeam);

/// Takes white matter, and the bright rim that was given to the cortex or to nothing.
struct PaintCallosum {
  /// One sagittal slice of labels, or 0.
  Grid<const u8> parts;
  Affine to_slice;
  float half_width;
  Grid<const float> scan;
  float least_value;
  Grid<i32> labels;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const i32 label = labels(x, y, z);
    const bool white = label == aseg::left_white || label == aseg::right_white || label == aseg::hypointensity;
    const bool rim = label == 0 || label == aseg::left_cortex || label == aseg::right_cortex;
    if (!white && !(rim && scan(x, y, z) >= least_value)) return;
    const Vec3 p = to_slice(voxel_centre(x, y, z));
    const u8 part = std::abs(p.x) < half_width ? parts.nearest({0, p.y, p.z}) : 0;
    if (part != 0) labels(x, y, z) = part;
  }
};
GYRUS_KERNEL(PaintCallosum);

}  // namespace gyrus
