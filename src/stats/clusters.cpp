#include "stats/clusters.h"

#include <limits>

#include "compute/primitives.h"
#include "stats/clusters_kernels.h"

namespace gyrus {
namespace {

/// Most blocks hold nothing above a threshold, and are passed over.
constexpr int block_length = 32;
constexpr int most_levels = 1 << 16;

class MergeTree {
 public:
  MergeTree(const SearchSpace& space, View<const float> sizes, const Maps& maps, const ClusterRule& rule)
      : device_(space.device()),
        maps_(maps),
        rule_(rule),
        blocks_{maps.points(), block_length},
        summaries_(maps.count()) {
    const Maps block_extremes = find_extremes();
    choose_levels();
    number_nodes(block_extremes, sizes);
    for (int level = levels_.count - 1; level >= 0; --level) {
      if (nodes_of(level) == 0) continue;
      launch(device_, nodes_of(level),
             JoinTreeLevel{view(), space.neighbours, levels_, rule.joins_signs(), start_[level]});
      launch(device_, nodes_of(level), GatherTreeLevel{view(), start_[level]});
    }
    summarise_roots();
    if (rule.measure == ClusterMeasure::tfce) score_levels();
  }

  const std::vector<MapSummary>& summaries() const { return summaries_; }
  std::vector<i32> parents() const { return parents_.download(); }
  std::vector<float> scores() const { return scores_.download(); }

  /// Each node's vertex or voxel.
  std::vector<i32> points(const SearchSpace& space) const {
    std::vector<i32> found = elements_.download();
    for (i32& element : found) element = space.points[element / maps_.stride()];
    return found;
  }

 private:
  MergeTreeView view() { return {maps_, elements_, node_at_, sets_, parents_, first_joined_, next_joined_, sizes_}; }
  int nodes_of(int level) const { return start_[level + 1] - start_[level]; }

  Maps find_extremes() {
    Maps extremes(device_, blocks_.count(), maps_.count());
    launch(device_, Int3{maps_.groups(), blocks_.count(), 1}, FindBlockExtremes{maps_, blocks_, rule_.tail, extremes});
    const Runs runs{blocks_.count(), 64};
    Buffer<u64> keys = filled<u64>(device_, maps_.count(), ordered_bits(0));
    launch(device_, Int3{maps_.count(), runs.count(), 1}, FindMapExtremes{extremes, runs, rule_.tail, keys});
    std::ranges::transform(keys.download(), summaries_.begin(),
                           [](u64 key) { return MapSummary{.extreme = from_ordered_bits(static_cast<u32>(key))}; });
    return extremes;
  }

  void choose_levels() {
    levels_ = {rule_.tail, std::max(rule_.threshold, std::numeric_limits<float>::min()), 0, 1};
    if (rule_.measure != ClusterMeasure::tfce) return;
    levels_ = {rule_.tail, static_cast<float>(rule_.step), 1 / rule_.step, most_levels};
    int top = 0;
    for (const MapSummary& summary : summaries_) top = std::max(top, levels_.of(summary.extreme));
    levels_.count = top + 1;
  }

  void number_nodes(const Maps& block_extremes, View<const float> sizes) {
    // Runs grow with the levels, so that there are fewer counters than values.
    const Runs runs{blocks_.count(), std::max(4, levels_.count / 4)};
    const Int3 extent{maps_.count(), runs.count(), 1};
    Buffer<i32> counts = filled<i32>(device_, i64{levels_.count} * extent.x * extent.y);
    NumberTreeNodes numbering{view(),        block_extremes,
                              blocks_,       runs,
                              maps_.count(), levels_,
                              sizes,         rule_.measure == ClusterMeasure::mass,
                              counts,        {}};
    launch(device_, extent, numbering);
    Buffer<i32> next_node = exclusive_scan(device_, counts);
    const int nodes = next_node.download_one(counts.size());
    start_.assign(levels_.count + 1, nodes);
    if (nodes == 0) return;

    for (Buffer<i32>* list : {&elements_, &sets_, &parents_, &first_joined_, &next_joined_}) *list = {device_, nodes};
    node_at_ = {device_, i64{maps_.points()} * maps_.stride()};
    sizes_ = {device_, nodes};
    Buffer<i32> level_start(device_, levels_.count);
    numbering.tree = view();
    numbering.next_node = next_node;
    numbering.level_start = level_start;
    launch(device_, extent, numbering);
    level_start.download_to(std::span(start_).first(levels_.count));
  }

  void summarise_roots() {
    Buffer<i32> counts = filled<i32>(device_, maps_.count());
    Buffer<i64> largest = filled<i64>(device_, maps_.count());
    launch(device_, start_.back(), SummariseTreeRoots{view(), counts, largest});
    const std::vector<i32> clusters = counts.download();
    const std::vector<i64> units = largest.download();
    for (int map = 0; map < maps_.count(); ++map) {
      summaries_[map].clusters = clusters[map];
      summaries_[map].largest = static_cast<double>(units[map]) / size_units;
    }
  }

  void score_levels() {
    std::vector<double> sums;
    for (int level = 0; level < levels_.count; ++level)
      sums.push_back((level > 0 ? sums.back() : 0) +
                     std::pow((level + 1) * rule_.step, rule_.height_power) * rule_.step);
    const Buffer<double> height_sums(device_, sums);
    scores_ = {device_, start_.back()};
    Buffer<u32> best = filled<u32>(device_, maps_.count(), ordered_bits(0));
    for (int level = 0; level < levels_.count; ++level) {
      launch(device_, nodes_of(level),
             ScoreTreeLevel{view(), levels_, level, start_[level], height_sums, static_cast<float>(rule_.extent_power),
                            scores_, best});
    }
    const std::vector<u32> ordered = best.download();
    for (int map = 0; map < maps_.count(); ++map) summaries_[map].largest = from_ordered_bits(ordered[map]);
  }

  Device& device_;
  const Maps& maps_;
  ClusterRule rule_;
  Runs blocks_;
  Levels levels_{};
  std::vector<MapSummary> summaries_;
  /// The first node of each level, and last their number.
  std::vector<i32> start_;
  Buffer<i32> elements_, node_at_, sets_, parents_, first_joined_, next_joined_;
  Buffer<i64> sizes_;
  Buffer<float> scores_;
};

}  // namespace

std::vector<MapSummary> ClusterFinder::summarise(const Maps& maps, const ClusterRule& rule) const {
  const Range range(space_.device(), "clusters");
  return MergeTree(space_, sizes_, maps, rule).summaries();
}

std::vector<std::vector<i32>> ClusterFinder::clusters(std::span<const float> frame, const ClusterRule& rule) const {
  const Maps map = space_.upload(frame);
  const MergeTree tree(space_, sizes_, map, rule);
  const std::vector<i32> parents = tree.parents();
  const std::vector<i32> points = tree.points(space_);
  std::vector<std::vector<i32>> found;
  // A parent comes before its children.
  std::vector<size_t> cluster_of(parents.size());
  for (size_t node = 0; node < parents.size(); ++node) {
    cluster_of[node] = parents[node] < 0 ? found.size() : cluster_of[parents[node]];
    if (parents[node] < 0) found.emplace_back();
    found[cluster_of[node]].push_back(points[node]);
  }
  for (std::vector<i32>& cluster : found) std::ranges::sort(cluster);
  return found;
}

std::vector<float> ClusterFinder::enhanced(std::span<const float> frame, ClusterRule rule) const {
  rule.measure = ClusterMeasure::tfce;
  const Maps map = space_.upload(frame);
  const MergeTree tree(space_, sizes_, map, rule);
  const std::vector<i32> parents = tree.parents();
  const std::vector<i32> points = tree.points(space_);
  const std::vector<float> scores = tree.scores();
  std::vector<float> result(frame.size());
  for (size_t node = 0; node < points.size(); ++node)
    result[points[node]] = std::copysign(scores[scores[node] < 0 ? parents[node] : node], frame[points[node]]);
  return result;
}

}  // namespace gyrus
