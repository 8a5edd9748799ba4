// Counts that tell a sphere from other meshes, on the host.
#pragma once

#include <span>
#include <vector>

#include "compute/math.h"

namespace gyrus {

/// An edge with `low` < `high`, and the number of faces on it.
struct CountedEdge {
  int low, high, faces;
};

std::vector<CountedEdge> list_edges(std::span<const Int3> faces, int vertex_count);

struct EulerCounts {
  int vertices = 0, edges = 0, faces = 0;

  int euler_number() const { return vertices - edges + faces; }
  /// Of one closed piece.
  int handles() const { return 1 - euler_number() / 2; }
};

EulerCounts count_elements(std::span<const Int3> faces, int vertex_count);

struct Pieces {
  /// Each piece goes by its lowest vertex.
  std::vector<int> of_vertex;
  /// Of those that have faces.
  int count = 0;
  /// By faces; -1 if there are none.
  int largest = -1;
};

Pieces find_pieces(std::span<const Int3> faces, int vertex_count);

}  // namespace gyrus
