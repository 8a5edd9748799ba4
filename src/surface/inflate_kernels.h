#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

struct SumInflationAreas {
  static constexpr int sums = 1;
  View<const Int3> faces;
  View<const Vec3> points;
  View<Vec3> face_normals;
  GYRUS_HD void operator()(int face, Sums<1>& total) const {
    const Vec3 normal = triangle_of(faces[face], points).double_area_vector();
    face_normals[face] = normal;
    total[0] += 0.5F * length(normal);
  }
};
GYRUS_KERNEL(SumInflationAreas);

/// Finds normals and the pull to the neighbours' mean, and sums the part of that pull along the normal.
struct FindInflationSprings {
  static constexpr int sums = 1;
  ListsView faces_at, neighbours;
  View<const Vec3> points, face_normals;
  View<Vec3> normals, springs;
  GYRUS_HD void operator()(int vertex, Sums<1>& total) const {
    Vec3 normal, spring;
    for (const int face : faces_at[vertex]) normal += face_normals[face];
    for (const int other : neighbours[vertex]) spring += points[other] - points[vertex];
    normal = normalized(normal);
    spring *= 1 / static_cast<float>(std::max(neighbours[vertex].size(), 1));
    normals[vertex] = normal;
    springs[vertex] = spring;
    total[0] += dot(normal, spring);
  }
};
GYRUS_KERNEL(FindInflationSprings);

/// The tangential force that restores distances, allowing for the shrinking of the whole.
struct RestoreInflationDistances {
  ListsView near;
  View<const float> rest_lengths;
  View<const Vec3> points, normals;
  View<const double> area;
  float rest_area, weight;
  View<Vec3> forces;
  GYRUS_HD void operator()(int vertex) const {
    const float shrink = std::sqrt(static_cast<float>(area[0]) / rest_area);
    const Vec3 here = points[vertex];
    Vec3 force;
    for (int i = near.start[vertex], stop = near.start[vertex + 1]; i < stop; ++i) {
      const Vec3 toward = points[near.items[i]] - here;
      force += toward * (1 - shrink * rest_lengths[i] / (length(toward) + 1e-9F));
    }
    forces[vertex] = (force - normals[vertex] * dot(force, normals[vertex])) * weight;
  }
};
GYRUS_KERNEL(RestoreInflationDistances);

struct StepInflation {
  View<const Vec3> normals, springs, forces;
  View<const double> area, outward_spring;
  float rest_area;
  View<Vec3> velocities, points;
  View<float> sulc;
  GYRUS_HD void operator()(int vertex) const {
    constexpr float time_step = 0.9F, momentum = 0.9F, longest_step_mm = 1;
    const Vec3 normal = normals[vertex];
    // Without the springs' mean outward part the surface smooths, but hardly shrinks.
    const Vec3 spring =
        springs[vertex] - normal * (static_cast<float>(outward_spring[0]) / static_cast<float>(points.size()));
    const Vec3 force = forces[vertex] + spring * std::sqrt(rest_area / static_cast<float>(area[0]));
    Vec3 step = velocities[vertex] * momentum + force * time_step;
    step *= longest_step_mm / std::max(length(step), longest_step_mm);
    velocities[vertex] = step;
    points[vertex] += step;
    sulc[vertex] += dot(step, normal);
  }
};
GYRUS_KERNEL(StepInflation);

struct SumSquaredElevations {
  static constexpr int sums = 1;
  ListsView near;
  View<const Vec3> points, normals;
  GYRUS_HD void operator()(int vertex, Sums<1>& total) const {
    float own = 0;
    for (const int other : near[vertex]) {
      const Vec3 toward = points[other] - points[vertex];
      own += square(dot(toward, normals[vertex])) / (length_squared(toward) + 1e-18F);
    }
    total[0] += own;
  }
};
GYRUS_KERNEL(SumSquaredElevations);

}  // namespace gyrus
