#include "surface/sphere.h"

#include "base/error.h"
#include "surface/embedding.h"

namespace gyrus {
namespace {

/// The rotation that best turns the map to the directions of `shape` from its centre (Müller et al. 2016).
Affined pose_like(std::span<const Vec3> map, std::span<const Vec3> shape) {
  Vec3d centre;
  for (const Vec3 point : shape) centre += point.as<double>() / static_cast<double>(shape.size());
  Affined moments{{}, {}, {}, {}};
  for (size_t i = 0; i < map.size(); ++i) {
    const Vec3d direction = normalized(shape[i].as<double>() - centre);
    for (int k = 0; k < 3; ++k) moments.column(k) += direction * map[i][k];
  }
  const double size = length(moments.x) + length(moments.y) + length(moments.z) + 1e-30;
  Affined pose;
  for (int step = 0; step < 200; ++step) {
    const Vec3d torque = cross(pose.x, moments.x) + cross(pose.y, moments.y) + cross(pose.z, moments.z);
    pose = Affined::rotation(torque / size) * pose;
  }
  return pose;
}

}  // namespace

SphereMap map_to_sphere(Device& device, const Surface& inflated, std::span<const Vec3> metric, float radius) {
  ClosedSurface closed = close_surface(inflated.faces, static_cast<int>(metric.size()));
  if (closed.handles > 0) {
    throw Error("the mesh has {} handle(s), so no sphere can hold it unfolded; run mris_fix_topology first, or use -q",
                closed.handles);
  }
  SphereMap map{.faults = closed.faults};
  const Embedding embedding = embed(device, std::move(closed),
                                    {.faces = inflated.faces,
                                     .metric = metric,
                                     .guide = inflated.vertices,
                                     .elasticity = 0.002F,
                                     .softness = 0.035F,
                                     .effort = 1.5F});
  const Affined pose = pose_like(embedding.points, inflated.vertices);
  for (const Vec3 point : embedding.points) {
    map.points.push_back((normalized(pose(point.as<double>())) * radius).as<float>());
  }
  map.distance_error_percent = embedding.distance_error_percent;
  return map;
}

std::vector<int> folded_on_sphere(std::span<const Int3> faces, std::span<const Vec3> points) {
  std::vector<int> folded;
  for (size_t face = 0; face < faces.size(); ++face) {
    const auto corner = [&](int k) { return points[faces[face][k]].as<double>(); };
    if (!(dot(corner(0), cross(corner(1) - corner(0), corner(2) - corner(0))) > 0))
      folded.push_back(static_cast<int>(face));
  }
  return folded;
}

}  // namespace gyrus
