#include "surface/patch.h"

#include "base/error.h"
#include "mesh/topology.h"

namespace gyrus {
namespace {

/// Border edges as flat triangles, which `find_pieces` can group into loops.
std::vector<Int3> border_edges(std::span<const Int3> faces, int vertex_count) {
  std::vector<Int3> border;
  for (const CountedEdge edge : list_edges(faces, vertex_count)) {
    if (edge.faces == 1) border.push_back({edge.low, edge.high, edge.high});
  }
  return border;
}

int vertex_of_lesser_piece(std::span<const Int3> faces, const Pieces& pieces) {
  return std::ranges::find_if(faces, [&](Int3 face) { return pieces.of_vertex[face.x] != pieces.largest; })->x;
}

}  // namespace

std::vector<Int3> faces_among(std::span<const Int3> faces, std::span<const u8> chosen) {
  std::vector<Int3> kept;
  for (const Int3& face : faces) {
    if (chosen[face.x] != 0 && chosen[face.y] != 0 && chosen[face.z] != 0) kept.push_back(face);
  }
  return kept;
}

std::vector<int> border_edges_at(std::span<const Int3> faces, int vertex_count) {
  std::vector<int> counts(vertex_count);
  for (const Int3& edge : border_edges(faces, vertex_count)) {
    ++counts[edge.x];
    ++counts[edge.y];
  }
  return counts;
}

std::vector<Int3> trimmed(std::vector<Int3> faces, int vertex_count, int rings) {
  for (int ring = 0;; ++ring) {
    const std::vector<int> border = border_edges_at(faces, vertex_count);
    const int most_edges = ring < rings ? 0 : 2;
    const size_t removed = std::erase_if(
        faces, [&](Int3 face) { return std::max({border[face.x], border[face.y], border[face.z]}) > most_edges; });
    if (removed == 0) break;
  }
  const Pieces pieces = find_pieces(faces, vertex_count);
  std::erase_if(faces, [&](Int3 face) { return pieces.of_vertex[face.x] != pieces.largest; });
  return faces;
}

void require_one_border(std::span<const Int3> faces, std::span<const Vec3> points) {
  const int count = static_cast<int>(points.size());
  const auto place = [&](int vertex) {
    return format("vertex {} ({:.1f}, {:.1f}, {:.1f})", vertex, points[vertex].x, points[vertex].y, points[vertex].z);
  };
  if (faces.empty()) throw Error("the patch holds no whole face; choose a larger part of the surface");
  if (const Pieces pieces = find_pieces(faces, count); pieces.count > 1) {
    throw Error("the patch is in {} pieces, with a loose one at {}; remove it, or join it to the rest", pieces.count,
                place(vertex_of_lesser_piece(faces, pieces)));
  }
  const std::vector<int> edges_at = border_edges_at(faces, count);
  if (const auto pinch = std::ranges::find_if(edges_at, [](int edges) { return edges > 2; }); pinch != edges_at.end()) {
    throw Error("the patch's border touches itself at {}; widen the cut there, or use -dilate 1",
                place(static_cast<int>(pinch - edges_at.begin())));
  }
  const std::vector<Int3> border = border_edges(faces, count);
  const Pieces loops = find_pieces(border, count);
  if (loops.count == 0) throw Error("the patch is a closed surface; cut out the medial wall first");
  if (loops.count > 1) {
    throw Error("the patch has {} hole(s), one at {}; fill it, or extend a cut from it to the border", loops.count - 1,
                place(vertex_of_lesser_piece(border, loops)));
  }
}

}  // namespace gyrus
