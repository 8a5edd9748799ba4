#include "surface/closed_surface.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "mesh/topology.h"

namespace gyrus {
namespace {

/// The edge that faces a vertex in one of its triangles.
struct FarEdge {
  int from;
  int to;
};

enum class Fan { unused, closed, open, faulty };

/// Joins a vertex's far edges end to end.
Fan chain(int vertex, std::span<const FarEdge> edges, std::vector<int>& ring) {
  ring.clear();
  if (edges.empty()) {
    return Fan::unused;
  }
  const auto leaving = [&](int from) { return std::ranges::find(edges, from, &FarEdge::from); };
  const auto loose_end = std::ranges::find_if(
      edges, [&](FarEdge edge) { return std::ranges::find(edges, edge.from, &FarEdge::to) == edges.end(); });
  const bool open = loose_end != edges.end();
  const std::size_t size = edges.size() + (open ? 1 : 0);
  ring.reserve(size + 4);
  int next = open ? loose_end->from : edges.front().from;
  while (next != vertex && std::ranges::find(ring, next) == ring.end()) {
    ring.push_back(next);
    const auto edge = leaving(next);
    if (edge == edges.end()) {
      return open && ring.size() == size ? Fan::open : Fan::faulty;
    }
    next = edge->to;
  }
  return !open && next != vertex && ring.size() == size && size > 2 && next == ring.front() ? Fan::closed : Fan::faulty;
}

std::vector<Fan> chain_all(std::span<const Int3> faces, std::vector<std::vector<int>>& rings) {
  const int count = static_cast<int>(rings.size());
  std::vector<int> start(count + 1);
  for (const Int3& face : faces) {
    for (int k = 0; k < 3; ++k) {
      ++start[face[k]];
    }
  }
  std::inclusive_scan(start.begin(), start.end(), start.begin());
  std::vector<FarEdge> edges(3 * faces.size());
  for (const Int3& face : faces) {
    for (int k = 0; k < 3; ++k) {
      edges[--start[face[k]]] = {.from = face[(k + 1) % 3], .to = face[(k + 2) % 3]};
    }
  }
  std::vector<Fan> fans(count);
  for (int vertex = 0; vertex < count; ++vertex) {
    fans[vertex] =
        chain(vertex, std::span(edges).subspan(start[vertex], start[vertex + 1] - start[vertex]), rings[vertex]);
  }
  return fans;
}

void cap_holes(std::vector<Fan>& fans, std::vector<std::vector<int>>& rings) {
  for (int first = 0; std::cmp_less(first, fans.size()); ++first) {
    std::vector<int> rim;
    for (int vertex = first; fans[vertex] == Fan::open; vertex = rings[vertex].rbegin()[1]) {
      fans[vertex] = Fan::closed;
      rings[vertex].push_back(static_cast<int>(rings.size()));
      rim.push_back(vertex);
    }
    if (!rim.empty()) {
      rings.push_back(std::move(rim));
    }
  }
}

}  // namespace

ClosedSurface close_surface(std::span<const Int3> faces, int vertex_count) {
  ClosedSurface closed;
  closed.rings.resize(vertex_count);
  std::vector<Int3> kept(faces.begin(), faces.end());
  std::vector<Fan> fans;
  // Leaving out one fault can pinch a neighbour or cut a piece loose, so repeat until nothing changes.
  for (bool first = true;; first = false) {
    const Pieces pieces = find_pieces(kept, vertex_count);
    std::erase_if(kept, [&](const Int3& face) { return pieces.of_vertex[face[0]] != pieces.largest; });
    fans = chain_all(kept, closed.rings);
    const auto faulty = [&](int vertex) { return fans[vertex] == Fan::faulty; };
    for (int vertex = 0; first && vertex < vertex_count; ++vertex) {
      if (faulty(vertex)) {
        closed.faults.push_back(vertex);
      }
    }
    if (std::erase_if(kept, [&](const Int3& face) { return faulty(face[0]) || faulty(face[1]) || faulty(face[2]); }) ==
        0) {
      break;
    }
  }
  if (kept.empty()) throw Error("no part of the mesh is a surface; check that its faces share their edges");
  cap_holes(fans, closed.rings);

  // With 2E = 3F = the sum of the valences, the Euler number is V - sum / 6.
  int six_euler = 0;
  for (const std::vector<int>& ring : closed.rings) {
    six_euler += ring.empty() ? 0 : 6 - static_cast<int>(ring.size());
  }
  closed.handles = (12 - six_euler) / 12;
  return closed;
}

}  // namespace gyrus
