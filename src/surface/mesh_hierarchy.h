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
  /// The area that each vertex stands for, in the order of `colours`.
  std::vector<float> areas;
};

/// A sphere or disc reduced by edge collapses to a tetrahedron or a triangle (Praun and Hoppe 2003).
struct MeshHierarchy {
  /// The input's number for each vertex. They are renumbered coarse to fine.
  std::vector<int> original;
  /// Coarse to fine. One level has about `landmark_count` vertices.
  std::vector<MeshLevel> levels;
  int landmark_count = 0;
};

/// Vertices with the least area go first and leave it to their neighbours, so that every level keeps room for thin
/// strands and pockets. Triangles are judged on `metric` down to the landmarks, and on `guide` from there, since long
/// chords of a folded surface say little about it. `outside` is the cap of a disc, or `outside_vertex`.
MeshHierarchy build_hierarchy(std::vector<std::vector<int>> rings, std::vector<float> areas, int outside,
                              std::span<const Vec3> metric, std::span<const Vec3> guide, int landmark_count);

}  // namespace gyrus
