// The merge tree of many maps. Its nodes are the values above the lowest threshold, numbered by level, lowest first.
// Levels are added from the top. A set's root is its least node, so every set that changes at a level gets a new root
// from that level, and the old roots keep the sizes that their sets had.
#pragma once

#include "compute/union_find.h"
#include "mesh/lists.h"
#include "stats/lanes.h"
#include "stats/significance.h"

namespace gyrus {

/// Sizes add up as integers, in any order.
inline constexpr double size_units = 1 << 20;

struct Levels {
  Tail tail;
  float lowest;
  /// 0 for a single level.
  double per_height;
  int count;

  GYRUS_HD bool holds(float value) const { return height_of(value, tail) >= lowest; }
  GYRUS_HD int of(float value) const {
    if (count == 1) return 0;
    return static_cast<int>(std::clamp(height_of(value, tail) * per_height - 1, 0.0, count - 1.0));
  }
};

/// The value of greatest height in each block of points.
struct FindBlockExtremes {
  MapsIn maps;
  Runs blocks;
  Tail tail;
  MapsOut extremes;
  GYRUS_HD void operator()(int group, int block, int /*unused*/) const {
    Lanes high;
    Lanes low;
    high.set(maps.lanes(blocks.begin(block), group));
    low.set(high);
    for (int point = blocks.begin(block) + 1; point < blocks.end(block); ++point) {
      high.raise_to(maps.lanes(point, group));
      low.lower_to(maps.lanes(point, group));
    }
    for (int lane = 0; lane < lane_count; ++lane) {
      const bool higher = height_of(high[lane], tail) >= height_of(low[lane], tail);
      extremes.lanes(block, group)[lane] = higher ? high[lane] : low[lane];
    }
  }
};
GYRUS_KERNEL(FindBlockExtremes);

/// A key holds the height above the value.
struct FindMapExtremes {
  MapsIn block_extremes;
  Runs runs;
  Tail tail;
  View<u64> keys;
  GYRUS_HD void operator()(int map, int run, int /*unused*/) const {
    u64 best = 0;
    for (int block = runs.begin(run); block < runs.end(run); ++block) {
      const float value = block_extremes(block, map);
      best = std::max(best, u64{ordered_bits(height_of(value, tail))} << 32U | ordered_bits(value));
    }
    atomic_max(keys[map], best);
  }
};
GYRUS_KERNEL(FindMapExtremes);

struct MergeTreeView {
  MapsIn maps;
  /// Each node's index in the maps' values, and the reverse, which is set only for nodes.
  View<i32> elements, node_at;
  View<i32> sets;
  /// The root that a node's set had at the end of the level in which it stopped being one, or -1.
  View<i32> parents;
  /// The nodes that stopped being roots through a node's joins, as a chain.
  View<i32> first_joined, next_joined;
  View<i64> sizes;

  GYRUS_HD float value(int node) const { return maps.values[elements[node]]; }
  GYRUS_HD int map(int node) const { return elements[node] % maps.stride; }
};

/// A counting sort by level, run of blocks and map, in which order nodes share cache lines. It counts if the tree has
/// no room yet, and otherwise fills it.
struct NumberTreeNodes {
  MergeTreeView tree;
  MapsIn block_extremes;
  Runs blocks, runs;
  int map_count;
  Levels levels;
  View<const float> point_sizes;
  bool by_mass;
  View<i32> next_node, level_start;

  GYRUS_HD i32& counter(int level, int map, int run) const {
    return next_node[(i64{level} * runs.count() + run) * map_count + map];
  }

  GYRUS_HD void add(int node, int point, int map, float height) const {
    constexpr float most_height = 1e5;
    tree.elements[node] = point * tree.maps.stride + map;
    tree.node_at[tree.elements[node]] = tree.sets[node] = node;
    tree.parents[node] = -1;
    tree.sizes[node] =
        static_cast<i64>(std::rint(size_units * point_sizes[point] * (by_mass ? std::min(height, most_height) : 1)));
  }

  GYRUS_HD void operator()(int map, int run, int /*unused*/) const {
    const bool filling = !tree.elements.empty();
    for (int level = 0; level < levels.count && filling && map == 0 && run == 0; ++level)
      level_start[level] = counter(level, 0, 0);
    for (int block = runs.begin(run); block < runs.end(run); ++block) {
      if (!levels.holds(block_extremes(block, map))) continue;
      for (int point = blocks.begin(block); point < blocks.end(block); ++point) {
        const float value = tree.maps(point, map);
        if (!levels.holds(value)) continue;
        const int node = counter(levels.of(value), map, run)++;
        if (filling) add(node, point, map, height_of(value, levels.tail));
      }
    }
  }
};
GYRUS_KERNEL(NumberTreeNodes);

struct JoinTreeLevel {
  MergeTreeView tree;
  ListsView neighbours;
  Levels levels;
  bool joins_signs;
  int first_node;
  GYRUS_HD void operator()(int index) const {
    const int node = first_node + index;
    const int map = tree.map(node);
    const bool negative = tree.value(node) < 0;
    int chain = -1;
    for (const int point : neighbours[tree.elements[node] / tree.maps.stride]) {
      const float value = tree.maps(point, map);
      if (!levels.holds(value) || (!joins_signs && (value < 0) != negative)) continue;
      const int other = tree.node_at[point * tree.maps.stride + map];
      const int joined = other > node ? join_sets(tree.sets, node, other) : -1;
      if (joined < 0) continue;
      tree.next_joined[joined] = chain;
      chain = joined;
    }
    tree.first_joined[node] = chain;
  }
};
GYRUS_KERNEL(JoinTreeLevel);

struct GatherTreeLevel {
  MergeTreeView tree;
  int first_node;
  GYRUS_HD void operator()(int index) const {
    const int node = first_node + index;
    if (tree.first_joined[node] < 0) return;
    const int root = find_root(tree.sets, node);
    i64 size = 0;
    for (int joined = tree.first_joined[node]; joined >= 0; joined = tree.next_joined[joined]) {
      tree.parents[joined] = root;
      size += tree.sizes[joined];
    }
    atomic_add(tree.sizes[root], size);
  }
};
GYRUS_KERNEL(GatherTreeLevel);

struct SummariseTreeRoots {
  MergeTreeView tree;
  View<i32> counts;
  View<i64> largest;
  GYRUS_HD void operator()(int node) const {
    if (tree.parents[node] >= 0) return;
    atomic_add(counts[tree.map(node)], 1);
    atomic_max(largest[tree.map(node)], tree.sizes[node]);
  }
};
GYRUS_KERNEL(SummariseTreeRoots);

/// From the lowest level up. A node whose parent is of its own level gets -1, for it shares the parent's score.
struct ScoreTreeLevel {
  MergeTreeView tree;
  Levels levels;
  int level, first_node;
  /// For each level, the sum of h^height_power step up to it.
  View<const double> height_sums;
  float extent_power;
  View<float> scores;
  View<u32> best;
  GYRUS_HD void operator()(int index) const {
    const int node = first_node + index;
    const int parent = tree.parents[node];
    if (parent >= first_node) {
      scores[node] = -1;
      return;
    }
    const double heights = height_sums[level] - (parent >= 0 ? height_sums[levels.of(tree.value(parent))] : 0);
    const float extent = std::pow(static_cast<float>(static_cast<double>(tree.sizes[node]) / size_units), extent_power);
    scores[node] = (parent >= 0 ? scores[parent] : 0) + extent * static_cast<float>(heights);
    atomic_max(best[tree.map(node)], ordered_bits(scores[node]));
  }
};
GYRUS_KERNEL(ScoreTreeLevel);

}  // namespace gyrus
