#include "surface/flatten.h"

#include "base/error.h"
#include "surface/embedding.h"
#include "surface/patch.h"

namespace gyrus {
namespace {

void turn_and_centre(Patch& patch, std::span<const Vec3> guide) {
  double mean_y = 0;
  for (const PatchPoint& point : patch) mean_y += guide[point.vertex].y / static_cast<double>(patch.size());
  Vec3d rising;
  for (const PatchPoint& point : patch) rising += point.position.as<double>() * (guide[point.vertex].y - mean_y);
  const Affined turn = Affined::rotation({0, 0, std::atan2(rising.x, rising.y)});

  Vec3d low = turn(patch[0].position.as<double>());
  Vec3d high = low;
  for (const PatchPoint& point : patch) {
    low = each_min(low, turn(point.position.as<double>()));
    high = each_max(high, turn(point.position.as<double>()));
  }
  for (PatchPoint& point : patch) point.position = (turn(point.position.as<double>()) - (low + high) / 2).as<float>();
}

int count_folded(std::span<const Int3> faces, const Patch& patch, size_t vertex_count) {
  std::vector<Vec3d> points(vertex_count);
  for (const PatchPoint& point : patch) points[point.vertex] = point.position.as<double>();
  return static_cast<int>(std::ranges::count_if(faces, [&](Int3 face) {
    return !(cross(points[face.y] - points[face.x], points[face.z] - points[face.x]).z > 0);
  }));
}

}  // namespace

FlatMap flatten(Device& device, std::span<const Int3> faces, std::span<const Vec3> metric,
                std::span<const Vec3> guide) {
  const int count = static_cast<int>(metric.size());
  require_one_border(faces, metric);
  ClosedSurface closed = close_surface(faces, count);
  if (closed.handles > 0)
    throw Error("the patch has {} handle(s); cut it from a surface that mris_fix_topology has repaired",
                closed.handles);
  // Any smaller caps stand in for faults of the mesh.
  const auto outside =
      std::ranges::max_element(closed.rings.begin() + count, closed.rings.end(), {}, &std::vector<int>::size);
  if (outside == closed.rings.end()) throw Error("the patch's border is not manifold; cut it anew");
  const EmbeddingTask task{.faces = faces,
                           .metric = metric,
                           .guide = guide,
                           .outside = static_cast<int>(outside - closed.rings.begin()),
                           .elasticity = 0.002F,
                           .softness = 0.03F,
                           .effort = 3.5F};
  const Embedding embedding = embed(device, std::move(closed), task);

  std::vector<bool> used(count);
  for (const Int3& face : faces) used[face.x] = used[face.y] = used[face.z] = true;
  const std::vector<int> border = border_edges_at(faces, count);
  FlatMap map{.distance_error_percent = embedding.distance_error_percent};
  for (int vertex = 0; vertex < count; ++vertex) {
    if (used[vertex]) map.patch.push_back({vertex, border[vertex] > 0, embedding.points[vertex]});
  }
  turn_and_centre(map.patch, guide);
  map.folded_faces = count_folded(faces, map.patch, count);
  return map;
}

}  // namespace gyrus
