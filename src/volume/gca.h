// A Gaussian classifier atlas of one channel, as FreeSurfer's GCA files hold it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "volume/colour_table.h"
#include "volume/geometry.h"

namespace gyrus {

/// Lists of varying length, stored end to end.
template <class T>
struct RaggedList {
  std::vector<i32> first{0};
  std::vector<T> items;

  /// Ends the list that `items` has been growing.
  void close_list() { first.push_back(static_cast<i32>(items.size())); }
  std::span<const T> operator[](i64 list) const { return {items.data() + first[list], items.data() + first[list + 1]}; }
};

struct LabelShare {
  i32 label = 0;
  float probability = 0;
};

struct LabelGaussian {
  i32 label = 0;
  float mean = 0, variance = 0;
};

/// A grid of lists, z fastest. Cell p lies at atlas voxel p * spacing.
template <class T>
struct GcaGrid {
  int spacing = 1;
  Int3 size;
  /// The training voxels that fell in each cell.
  std::vector<i32> counts;
  RaggedList<T> lists;

  i64 cell_count() const { return i64{size.x} * size.y * size.z; }
  i64 index(Int3 p) const { return (i64{p.x} * size.y + p.y) * size.z + p.z; }
  Int3 position(i64 cell) const {
    return Vector3<i64>{cell / size.z / size.y, cell / size.z % size.y, cell % size.z}.as<int>();
  }
  bool contains(Int3 p) const { return each_min(each_max(p, {0, 0, 0}), size - Int3{1, 1, 1}) == p; }
  std::span<const T> at(Int3 p) const { return contains(p) ? lists[index(p)] : std::span<const T>(); }
};

struct Gca {
  Geometry geometry;
  GcaGrid<LabelShare> priors;
  GcaGrid<LabelGaussian> nodes;
  /// Six lists for each item of `nodes`, for +x, -x, +y, -y, +z and -z; or none at all.
  RaggedList<LabelShare> neighbours;
  std::optional<ColourTable> colours;

  bool has_neighbours() const { return neighbours.first.size() > 1; }
  Int3 node_of(Int3 prior_cell) const { return prior_cell * priors.spacing / nodes.spacing; }
  /// The prior grid that goes with the node grid.
  Int3 prior_size() const {
    return (nodes.size * nodes.spacing + Int3{1, 1, 1} * (priors.spacing - 1)) / priors.spacing;
  }
};

/// A line of a label_intensities.txt: the structure's means are scale * the atlas's + offset.
struct LabelIntensity {
  int label = 0;
  float scale = 1, offset = 0, peak = 0;
};

}  // namespace gyrus
