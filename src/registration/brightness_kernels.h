#pragma once

#include "volume/grid.h"

namespace gyrus {

struct SumBrightnessMoments {
  static constexpr int sums = 5;
  Grid<const float> image;
  GYRUS_HD void operator()(int x, int y, int z, Sums<sums>& total) const {
    const double value = std::max(image(x, y, z), 0.F);
    total[0] += value * x;
    total[1] += value * y;
    total[2] += value * z;
    total[3] += value;
    total[4] += value * value;
  }
};
GYRUS_KERNEL(SumBrightnessMoments);

}  // namespace gyrus
