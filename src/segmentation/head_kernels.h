#pragma once

#include "volume/grid.h"

namespace gyrus {

struct MarkBall {
  Affine to_centred_mm;
  float radius;
  Grid<u8> mask;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 p = to_centred_mm(voxel_centre(x, y, z));
    mask(x, y, z) = dot(p, p) <= radius * radius ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkBall);

/// Each voxel's height in the scanner.
struct MeasureHeight {
  Affine to_scanner;
  Grid<float> heights;
  GYRUS_HD void operator()(int x, int y, int z) const { heights(x, y, z) = to_scanner(voxel_centre(x, y, z)).z; }
};
GYRUS_KERNEL(MeasureHeight);

/// Marks voxels whose face neighbours all lie within a share of their own value.
struct MarkFlatVoxels {
  Grid<const float> image;
  Grid<const u8> region;
  float share;
  Grid<u8> flat;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 here{x, y, z};
    bool is_flat = region(here) != 0;
    for (int k = 0; k < 6 && is_flat; ++k)
      is_flat = std::abs(image.clamped(here + face_step(k)) - image(here)) <= share * image(here);
    flat(here) = is_flat ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkFlatVoxels);

}  // namespace gyrus
