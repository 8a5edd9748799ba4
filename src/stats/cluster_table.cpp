#include "stats/cluster_table.h"

namespace gyrus {

std::vector<float> ClusterTable::painted(i64 frame_size, const std::function<double(size_t, i32)>& value) const {
  std::vector<float> frame(frame_size);
  for (size_t index = 0; index < clusters.size(); ++index) {
    for (const i32 point : clusters[index].points) frame[point] = static_cast<float>(value(index, point));
  }
  return frame;
}

std::vector<float> corrected_sig(std::span<const float> values, Tail tail, const CorrectedP& p_of) {
  std::vector<float> sig(values.size());
  for (size_t point = 0; point < values.size(); ++point) {
    const float height = height_of(values[point], tail);
    if (height > 0) sig[point] = std::copysign(static_cast<float>(std::log10(p_of(height))), values[point]);
  }
  return sig;
}

ClusterTable find_clusters(const SearchSpace& space, std::span<const float> sig, const ClusterQuery& query,
                           std::span<const float> statistic) {
  const ClusterFinder finder(space);
  ClusterRule rule = query.null ? query.null->rule : ClusterRule{query.tail};
  rule.threshold = static_cast<float>(query.lowest);
  const ClusterMeasure measure = rule.measure;
  const auto p_of = query.null ? std::optional(CorrectedP::of_clusters(*query.null, query.spaces)) : std::nullopt;
  // A p of exactly 0.05 must not fall to rounding.
  const double most_p = query.most_p * (1 + 1e-6);

  ClusterTable table;
  std::vector<float> searched(sig.begin(), sig.end());
  std::ranges::replace_if(searched, [&](float value) { return !(height_of(value, rule.tail) <= query.highest); }, 0.F);
  if (measure == ClusterMeasure::tfce) {
    table.enhanced = finder.enhanced(statistic, rule);
    searched = table.enhanced_sig = corrected_sig(table.enhanced, rule.tail, *p_of);
    rule = {rule.tail, static_cast<float>(-std::log10(most_p)), ClusterMeasure::mass};
  }

  const std::vector<float> sizes = space.spread(space.sizes);
  for (std::vector<i32>& points : finder.clusters(searched, rule)) {
    Cluster cluster{.points = std::move(points)};
    cluster.peak = *std::ranges::max_element(cluster.points, {}, [&](i32 point) { return std::abs(sig[point]); });
    cluster.peak_value = sig[cluster.peak];
    for (const i32 point : cluster.points) {
      cluster.size += sizes[point];
      cluster.value_sum += sig[point];
      if (measure == ClusterMeasure::tfce) {
        cluster.measure = std::max<double>(cluster.measure, std::abs(table.enhanced[point]));
      } else {
        cluster.measure += sizes[point] * (measure == ClusterMeasure::mass ? std::abs(statistic[point]) : 1.0);
      }
    }
    if (p_of) cluster.p = (*p_of)(cluster.measure);
    if (cluster.size < query.least_size || (p_of && cluster.p > most_p)) continue;
    if (p_of) std::tie(cluster.p_low, cluster.p_high) = p_of->interval(cluster.measure);
    table.clusters.push_back(std::move(cluster));
  }
  std::ranges::sort(table.clusters, {}, [](const Cluster& cluster) {
    return std::tuple(cluster.p, -cluster.size, -std::abs(cluster.peak_value), cluster.peak);
  });
  return table;
}

}  // namespace gyrus
