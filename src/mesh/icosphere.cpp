#include "mesh/icosphere.h"

#include <utility>

namespace gyrus {
namespace {

std::vector<Vec3d> icosahedron_vertices() {
  std::vector<Vec3d> vertices{{0, 0, 1}};
  for (const auto& [first_degrees, height] : {std::pair{-72, 0.5}, std::pair{-108, -0.5}}) {
    for (int k = 0; k < 5; ++k) {
      const double angle = (first_degrees + 72 * k) * pi / 180;
      vertices.push_back(normalized(Vec3d{std::cos(angle), std::sin(angle), height}));
    }
  }
  vertices.push_back({0, 0, -1});
  return vertices;
}

}  // namespace

std::vector<std::array<i32, 2>> subdivide_faces(std::vector<Int3>& faces, int vertex_count) {
  std::vector<std::array<i32, 2>> edges;
  // The halved edges are chained by their lower end.
  std::vector<int> latest(vertex_count, -1);
  std::vector<int> earlier;
  const auto middle = [&](int a, int b) {
    const std::array<i32, 2> ends{std::min(a, b), std::max(a, b)};
    for (int edge = latest[ends[0]]; edge >= 0; edge = earlier[edge]) {
      if (edges[edge][1] == ends[1]) return vertex_count + edge;
    }
    earlier.push_back(std::exchange(latest[ends[0]], static_cast<int>(edges.size())));
    edges.push_back(ends);
    return vertex_count + latest[ends[0]];
  };
  const size_t count = faces.size();
  faces.resize(4 * count);
  for (size_t face = 0; face < count; ++face) {
    const auto [a, b, c] = faces[face];
    const int ca = middle(c, a);
    const int bc = middle(b, c);
    const int ab = middle(a, b);
    faces[face] = {a, ab, ca};
    faces[count + 3 * face] = {ca, bc, c};
    faces[count + 3 * face + 1] = {ab, bc, ca};
    faces[count + 3 * face + 2] = {ab, b, bc};
  }
  return edges;
}

Surface icosphere(int order, float radius) {
  Surface sphere;
  sphere.faces = {{0, 3, 4}, {0, 4, 5},  {0, 5, 1},   {0, 1, 2},   {0, 2, 3},  {3, 2, 8}, {3, 8, 9},
                  {3, 9, 4}, {4, 9, 10}, {4, 10, 5},  {5, 10, 6},  {5, 6, 1},  {1, 6, 7}, {1, 7, 2},
                  {2, 7, 8}, {8, 11, 9}, {9, 11, 10}, {10, 11, 6}, {6, 11, 7}, {7, 11, 8}};
  std::vector<Vec3d> unit = icosahedron_vertices();
  for (int level = 0; level < order; ++level) {
    for (const auto [a, b] : subdivide_faces(sphere.faces, static_cast<int>(unit.size()))) {
      unit.push_back(normalized(unit[a] + unit[b]));
    }
  }
  for (const Vec3d& direction : unit) sphere.vertices.push_back((direction * radius).as<float>());
  return sphere;
}

}  // namespace gyrus
