#include "surface/quick_sphere.h"

#include "compute/primitives.h"
#include "surface/quick_sphere_kernels.h"

namespace gyrus {

Buffer<Vec3> quick_sphere(const Mesh& mesh, const Buffer<Vec3>& inflated, float radius) {
  constexpr int steps = 120;
  constexpr float first_attraction = 0.006F, last_attraction = 0.12F;
  constexpr float momentum = 0.9F;
  Device& device = mesh.device();
  Buffer<Vec3> points = inflated.clone();
  const Bounds bounds = bounds_of(device, points);
  transform_points(device, points, Affine::translation(-bounds.centre()));
  const float round_radius = length(bounds.high - bounds.low) / 2;
  Buffer<Vec3> moved(device, points.size());
  Buffer<Vec3> velocities = filled<Vec3>(device, points.size());
  for (int step = 0; step < steps; ++step) {
    // Springs act first, to draw in the overhangs that a projection would fold.
    const float attraction =
        first_attraction * std::pow(last_attraction / first_attraction, static_cast<float>(step) / steps);
    launch(device, points.size(),
           RoundTowardSphere{mesh.neighbours, points, round_radius, attraction, momentum, velocities, moved});
    points.swap(moved);
  }
  launch(device, points.size(), ProjectOntoSphere{radius, points});
  return points;
}

}  // namespace gyrus
