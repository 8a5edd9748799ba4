// Clusters and threshold-free cluster enhancement (TFCE; Smith and Nichols 2009), of one map or of many at once.
#pragma once

#include "stats/search_space.h"
#include "stats/significance.h"

namespace gyrus {

enum class ClusterMeasure : u8 {
  size,
  /// The sum of size times height.
  mass,
  /// At each point, the sum over heights h = step, 2 step, ... of extent^extent_power h^height_power step.
  tfce
};

struct ClusterRule {
  Tail tail = Tail::both;
  /// The least height of a cluster's points, in the map's units. TFCE has none.
  float threshold = 0;
  ClusterMeasure measure = ClusterMeasure::size;
  double step = 0.1, extent_power = 0.5, height_power = 2;

  /// FreeSurfer lets positive and negative points that touch be one cluster. Their heights cannot add up.
  bool joins_signs() const { return measure == ClusterMeasure::size; }
};

struct MapSummary {
  int clusters = 0;
  /// The largest size, mass or enhanced value.
  double largest = 0;
  /// The value of greatest height.
  float extreme = 0;
};

/// Finds clusters in a search space, batch after batch.
class ClusterFinder {
 public:
  explicit ClusterFinder(const SearchSpace& space) : space_(space), sizes_(space.device(), space.sizes) {}

  std::vector<MapSummary> summarise(const Maps& maps, const ClusterRule& rule) const;

  /// The vertex or voxel numbers of each cluster of a whole frame, ascending.
  std::vector<std::vector<i32>> clusters(std::span<const float> frame, const ClusterRule& rule) const;

  /// A whole frame after TFCE, with its signs.
  std::vector<float> enhanced(std::span<const float> frame, ClusterRule rule) const;

 private:
  const SearchSpace& space_;
  Buffer<float> sizes_;
};

}  // namespace gyrus
