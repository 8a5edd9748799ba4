#pragma once

#include "volume/grid.h"

namespace gyrus {

/// A spline overshoots at edges; a scan without negative values should not gain any.
struct ScaleMappedScan {
  float gain, least;
  View<float> values;
  GYRUS_HD void operator()(int i) const { values[i] = gain * std::max(values[i], least); }
};
GYRUS_KERNEL(ScaleMappedScan);

/// `stack` holds the scans one after another.
struct AverageStack {
  View<const float> stack;
  int scans;
  bool median;
  View<float> average;

  GYRUS_HD void operator()(int i) const {
    const auto value = [&](int scan) { return stack[scan * average.size64() + i]; };
    float total = 0;
    for (int scan = 0; scan < scans; ++scan) {
      int rank = 0;
      for (int other = 0; median && other < scans; ++other)
        rank += value(other) < value(scan) || (value(other) == value(scan) && other < scan) ? 1 : 0;
      const float median_share = (rank == scans / 2 ? 0.5F : 0) + (rank == (scans - 1) / 2 ? 0.5F : 0);
      total += value(scan) * (median ? median_share : 1 / static_cast<float>(scans));
    }
    average[i] = total;
  }
};
GYRUS_KERNEL(AverageStack);

}  // namespace gyrus
