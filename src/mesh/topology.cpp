#include "mesh/topology.h"

#include <numeric>

namespace gyrus {

std::vector<CountedEdge> list_edges(std::span<const Int3> faces, int vertex_count) {
  const auto for_each_side = [&](const auto& visit) {
    for (const Int3& face : faces) {
      for (int k = 0; k < 3; ++k) visit(std::min(face[k], face[(k + 1) % 3]), std::max(face[k], face[(k + 1) % 3]));
    }
  };
  std::vector<int> start(vertex_count + 1);
  for_each_side([&](int low, int /*high*/) { ++start[low]; });
  std::inclusive_scan(start.begin(), start.end(), start.begin());
  std::vector<int> highs(3 * faces.size());
  for_each_side([&](int low, int high) { highs[--start[low]] = high; });

  std::vector<CountedEdge> edges;
  for (int low = 0; low < vertex_count; ++low) {
    std::sort(highs.begin() + start[low], highs.begin() + start[low + 1]);
    for (int side = start[low]; side < start[low + 1]; ++side) {
      if (side == start[low] || highs[side] != highs[side - 1]) edges.push_back({low, highs[side], 0});
      ++edges.back().faces;
    }
  }
  return edges;
}

EulerCounts count_elements(std::span<const Int3> faces, int vertex_count) {
  return {vertex_count, static_cast<int>(list_edges(faces, vertex_count).size()), static_cast<int>(faces.size())};
}

Pieces find_pieces(std::span<const Int3> faces, int vertex_count) {
  Pieces pieces{std::vector<int>(vertex_count)};
  std::vector<int>& parent = pieces.of_vertex;
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const Int3& face : faces) {
    const Int3 roots{root(face.x), root(face.y), root(face.z)};
    parent[roots.x] = parent[roots.y] = parent[roots.z] = std::min({roots.x, roots.y, roots.z});
  }
  for (int& piece : parent) piece = parent[piece];

  std::vector<int> sizes(vertex_count);
  for (const Int3& face : faces) pieces.count += sizes[parent[face.x]]++ == 0 ? 1 : 0;
  if (pieces.count > 0) pieces.largest = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  return pieces;
}

}  // namespace gyrus
