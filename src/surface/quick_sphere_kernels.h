#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

/// A step of springs and of a radial force toward the sphere, with momentum.
struct RoundTowardSphere {
  ListsView neighbours;
  View<const Vec3> points;
  float radius, attraction, momentum;
  View<Vec3> velocities, moved;
  GYRUS_HD void operator()(int vertex) const {
    const Vec3 here = points[vertex];
    Vec3 spring;
    for (const int other : neighbours[vertex]) spring += points[other] - here;
    spring *= 1 / static_cast<float>(neighbours[vertex].size() + 1);
    const Vec3 step = velocities[vertex] * momentum + spring + (normalized(here) * radius - here) * attraction;
    velocities[vertex] = step;
    moved[vertex] = here + step;
  }
};
GYRUS_KERNEL(RoundTowardSphere);

struct ProjectOntoSphere {
  float radius;
  View<Vec3> points;
  GYRUS_HD void operator()(int vertex) const {
    points[vertex] = normalized(points[vertex] + Vec3{0, 0, 1e-20F}) * radius;
  }
};
GYRUS_KERNEL(ProjectOntoSphere);

}  // namespace gyrus
