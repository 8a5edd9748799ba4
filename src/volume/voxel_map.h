#pragma once

#include "volume/grid.h"

namespace gyrus {

/// A kernel's window on a Warp.
struct VoxelMap {
  Affine to_lattice, from_lattice;
  Grid<const Vec3> displacement;

  GYRUS_HD Vec3 operator()(Vec3 p) const {
    const Vec3 q = to_lattice(p);
    return from_lattice(displacement.empty() ? q : q + displacement.linear_clamped(q));
  }
};

/// The least Jacobian determinant at the corners of a trilinear cell of unit edge. Corners have x fastest.
GYRUS_HD inline float smallest_corner_jacobian(const std::array<Vec3, 8>& c) {
  float smallest = 1e30F;
  for (int k = 0; k < 8; ++k) {
    const Vec3 along_x = c[k | 1] - c[k & 6];
    const Vec3 along_y = c[k | 2] - c[k & 5];
    const Vec3 along_z = c[k | 4] - c[k & 3];
    smallest = std::min(smallest, dot(along_x, cross(along_y, along_z)));
  }
  return smallest;
}

}  // namespace gyrus
