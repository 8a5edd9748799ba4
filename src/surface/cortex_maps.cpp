#include "surface/cortex_maps.h"

#include "surface/cortex_maps_kernels.h"

namespace gyrus {
namespace {

/// Gives the other value to all but the largest connected piece of the vertices that have `value`.
void keep_largest_piece(std::vector<u8>& flags, u8 value, const std::vector<i32>& start,
                        const std::vector<i32>& items) {
  std::vector<int> largest;
  for (int first = 0; first < std::ssize(flags); ++first) {
    if (flags[first] != value) continue;
    std::vector<int> piece{first};
    flags[first] = 1 - value;
    for (size_t next = 0; next < piece.size(); ++next) {
      for (int i = start[piece[next]]; i < start[piece[next] + 1]; ++i) {
        if (flags[items[i]] != value) continue;
        flags[items[i]] = 1 - value;
        piece.push_back(items[i]);
      }
    }
    if (piece.size() > largest.size()) largest = std::move(piece);
  }
  for (const int vertex : largest) flags[vertex] = value;
}

}  // namespace

Buffer<float> cortical_thickness(const Mesh& mesh, View<const Vec3> white, View<const Vec3> pial, float most_mm) {
  constexpr float cell_mm = 2;
  Device& device = mesh.device();
  const Buffer<Vec3> white_normals = vertex_normals(mesh, white);
  const Buffer<Vec3> pial_normals = vertex_normals(mesh, pial);
  auto thickness = filled<float>(device, white.size());
  launch(device, white.size(),
         AddHalfThickness{white, white_normals, pial, pial_normals, PointGrid(device, pial, cell_mm), mesh.faces,
                          mesh.faces_at, 1, most_mm, thickness});
  launch(device, white.size(),
         AddHalfThickness{pial, pial_normals, white, white_normals, PointGrid(device, white, cell_mm), mesh.faces,
                          mesh.faces_at, -1, most_mm, thickness});
  return thickness;
}

Buffer<float> vertex_volumes(const Mesh& mesh, View<const Vec3> white, View<const Vec3> pial) {
  Buffer<float> volumes(mesh.device(), white.size());
  launch(mesh.device(), white.size(), MeasureVertexVolumes{mesh.faces, mesh.faces_at, white, pial, volumes});
  return volumes;
}

std::vector<u8> find_cortex(const Mesh& mesh, View<const Vec3> points, const Image<i32>& labels, int side,
                            Limbic limbic) {
  Buffer<float> votes(mesh.device(), points.size());
  launch(mesh.device(), points.size(),
         VoteForCortex{labels, labels.geometry.voxel_to_surface().inverse().as<float>(), points,
                       vertex_normals(mesh, points), side, limbic == Limbic::included, votes});
  smooth(mesh, votes, 8);
  std::vector<u8> cortex;
  for (const float vote : votes.download()) cortex.push_back(vote > 0.5F ? 1 : 0);
  const std::vector<i32> start = mesh.neighbours.start.download();
  const std::vector<i32> items = mesh.neighbours.items.download();
  keep_largest_piece(cortex, 0, start, items);
  keep_largest_piece(cortex, 1, start, items);
  return cortex;
}

}  // namespace gyrus
