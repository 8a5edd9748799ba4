#pragma once

#include <limits>
#include <map>
#include <span>

#include "volume/image.h"

namespace gyrus {

struct LabelSummary {
  i64 voxels = 0;
  double total = 0, squares = 0;
  float lowest = std::numeric_limits<float>::infinity(), highest = -std::numeric_limits<float>::infinity();

  double mean() const { return voxels > 0 ? total / static_cast<double>(voxels) : 0; }
  double deviation() const {
    return voxels > 1 ? std::sqrt(std::max(squares - total * mean(), 0.0) / static_cast<double>(voxels - 1)) : 0;
  }
};

using LabelSummaries = std::map<int, LabelSummary>;

/// `values` may be empty, for counts alone.
LabelSummaries summarise_labels(const Image<i32>& labels, const Image<float>& values = {});

/// What each of the `wanted` labels gains or loses, in voxels, when every border voxel is shared with a neighbouring
/// structure by where its intensity lies between their local means.
std::map<int, double> partial_volume_changes(const Image<i32>& labels, const Image<float>& intensity,
                                             const std::vector<int>& wanted);

}  // namespace gyrus
