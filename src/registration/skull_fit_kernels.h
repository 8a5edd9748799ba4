#pragma once

#include "registration/normal_equations.h"
#include "volume/grid.h"

namespace gyrus {

/// The products of x, y, z and 1, in scanner RAS, weighted by the image.
struct SumShapeMoments {
  static constexpr int sums = product_count(4);
  Grid<const float> shares;
  Affine to_scanner;
  GYRUS_HD void operator()(int x, int y, int z, Sums<sums>& total) const {
    if (shares(x, y, z) <= 0) return;
    const Vec3 p = to_scanner(voxel_centre(x, y, z));
    add_products(std::array{p.x, p.y, p.z, 1.F}, shares(x, y, z), total);
  }
};
GYRUS_KERNEL(SumShapeMoments);

}  // namespace gyrus
