#include "surface/cortex_maps.h"

#include "surface/cortex_maps_kernels.h"

namespace gyrus {
namespace {

/// Gives the other value to the connected pieces of the vertices that have `value`, but for the largest and those of
/// `kept_size` vertices or more.
void drop_small_pieces(std::vector<u8>& flags, u8 value, size_t kept_size, const std::vector<i32>& start,
                       const std::vector<i32>& items) {
  std::vector<std::vector<int>> pieces;
  for (int first = 0; first < std::ssize(flags); ++first) {
    if (flags[first] != value) continue;
    std::vector<int>& piece = pieces.emplace_back(1, first);
    flags[first] = 1 - value;
    for (size_t next = 0; next < piece.size(); ++next) {
      for (int i = start[piece[next]]; i < start[piece[next] + 1]; ++i) {
        if (flags[items[i]] != value) continue;
        flags[items[i]] = 1 - value;
        piece.push_back(items[i]);
      }
    }
  }
  size_t largest = 0;
  for (const std::vector<int>& piece : pieces) largest = std::max(largest, piece.size());
  for (const std::vector<int>& piece : pieces) {
    for (const int vertex : piece) flags[vertex] = piece.size() >= std::min(kept_size, largest) ? value : 1 - value;
  }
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
  // In a wasted temporal lobe the wall may surround the parahippocampal gyrus, which is about 1 % of the surface.
  constexpr size_t gyrus_one_in = 400;
  drop_small_pieces(cortex, 0, cortex.size(), start, items);
  drop_small_pieces(cortex, 1, cortex.size() / gyrus_one_in, start, items);
  return cortex;
}

}  // namespace gyrus
