#pragma once

#include <span>

#include "compute/device.h"
#include "mesh/surface.h"

namespace gyrus {

inline constexpr float standard_sphere_radius = 100;

struct SphereMap {
  std::vector<Vec3> points;
  double distance_error_percent = 0;
  /// Where the mesh is not manifold. Only faces there, or outside its largest piece, can be folded.
  std::vector<int> faults;
};

/// Maps a mesh without handles to the sphere, keeping the distances of `metric` and the pose of `inflated`.
SphereMap map_to_sphere(Device& device, const Surface& inflated, std::span<const Vec3> metric, float radius);

/// The faces whose oriented area, seen from the origin, is not positive.
std::vector<int> folded_on_sphere(std::span<const Int3> faces, std::span<const Vec3> points);

}  // namespace gyrus
