#pragma once

#include "volume/grid.h"

namespace gyrus {

struct ClearVerticesBesideValue {
  Grid<const u8> volume;
  u8 value;
  Affine to_voxels;
  View<const Vec3> points;
  View<u8> flags;
  GYRUS_HD void operator()(int v) const {
    for (const float corner : volume.corners(floor_to_int(to_voxels(points[v])))) {
      if (corner == static_cast<float>(value)) flags[v] = 0;
    }
  }
};
GYRUS_KERNEL(ClearVerticesBesideValue);

/// The intensity at a distance along each normal; the distance is `offset_mm` plus `share` of `lengths`, if given.
struct SampleAlongNormals {
  Grid<const float> image;
  Affine to_voxels;
  View<const Vec3> points, normals;
  float offset_mm;
  View<const float> lengths;
  float share;
  View<float> values;
  GYRUS_HD void operator()(int v) const {
    values[v] =
        image.linear(to_voxels(points[v] + normals[v] * (offset_mm + (lengths.empty() ? 0 : share * lengths[v]))));
  }
};
GYRUS_KERNEL(SampleAlongNormals);

}  // namespace gyrus
