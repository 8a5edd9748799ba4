#pragma once

#include <span>
#include <vector>

#include "compute/math.h"

namespace gyrus {

/// Stands in a ring for the outside of a disc.
constexpr int outside_vertex = -1;

/// Vertices with their counter-clockwise rings, in groups within which no two are neighbours.
struct FanGroups {
  std::vector<int> vertices;
  std::vector<int> ring_start{0};
  std::vector<int> rings;
  std::vector<int> group_start{0};
};

/// Groups the vertices by greedy colouring.
FanGroups colour_fans(const std::vector<std::vector<int>>& rings, std::span<const int> vertices);

/// One mesh of the hierarchy. Its vertices are the first `vertex_count`.
struct MeshLevel {
  int vertex_count = 0;
  /// The vertices that the level before lacks, with their rings on arrival. Each splits off its ring's first vertex.
  FanGroups arrivals;
  FanGroups colours;
};

/// A sphere or disc reduced by edge collapses to a tetrahedron or a triangle (Praun and Hoppe 2003).
struct MeshHierarchy {
  /// The input's number for each vertex. They are renumbered coarse to fine.
  std::vector<int> original;
  /// Coarse to fine. One level has about `landmark_count` vertices.
  std::vector<MeshLevel> levels;
  int landmark_count = 0;
};

/// Collapses short edges first: measured on `metric` down to the landmarks, and on `guide` from there, since long
/// chords of a folded surface say little about distances along it. `outside` is the cap of a disc, or `outside_vertex`.
MeshHierarchy build_hierarchy(std::vector<std::vector<int>> rings, int outside, std::span<const Vec3> metric,
                              std::span<const Vec3> guide, int landmark_count);

/// For each level up to the landmarks', how much more area the metric surface has than the guide about each vertex.
std::vector<std::vector<float>> guide_area_factors(const MeshHierarchy& hierarchy, std::span<const Int3> faces, std::span<const Vec3> metric, std::span<const Vec3> guide);

}  // namespace gyrus
