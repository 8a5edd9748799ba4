// The clusters of a sig map, with their corrected p-values.
#pragma once

#include <limits>

#include "stats/null_distribution.h"

namespace gyrus {

struct Cluster {
  /// Vertex or voxel numbers, ascending.
  std::vector<i32> points;
  int peak = 0;
  float peak_value = 0;
  double size = 0, value_sum = 0;
  /// What p is found from: its size, its mass, or its greatest enhanced value.
  double measure = 0;
  double p = 1, p_low = 1, p_high = 1;
  /// For the caller to fill in.
  Vec3d position;
  std::string region;
};

struct ClusterQuery {
  Tail tail = Tail::both;
  /// The heights that a cluster's points may have.
  double lowest = 0, highest = std::numeric_limits<double>::infinity();
  double least_size = 0;
  double most_p = 1;
  /// The number of independent searches, such as hemispheres, to correct for.
  int spaces = 1;
  std::optional<NullDistribution> null;
};

struct ClusterTable {
  /// By p, then by size, then by peak.
  std::vector<Cluster> clusters;
  /// Whole frames, after TFCE only: its result, and that as corrected sig. Clusters are then of the points that pass.
  std::vector<float> enhanced, enhanced_sig;

  /// A whole frame with `value(cluster's index, point)` in the clusters, and 0 elsewhere.
  std::vector<float> painted(i64 frame_size, const std::function<double(size_t, i32)>& value) const;
};

/// `sig` is a whole frame. So is `statistic`, which only a null distribution of mass or TFCE needs.
ClusterTable find_clusters(const SearchSpace& space, std::span<const float> sig, const ClusterQuery& query,
                           std::span<const float> statistic = {});

/// Each point's own corrected sig.
std::vector<float> corrected_sig(std::span<const float> values, Tail tail, const CorrectedP& p_of);

}  // namespace gyrus
