#pragma once

#include "mesh/mesh.h"

namespace gyrus {

/// The straight distance to each item of each vertex's list.
Buffer<float> step_lengths(const Lists& steps, View<const Vec3> points);

/// A vertex and the length of the path to it.
struct alignas(8) Reached {
  int vertex;
  float distance;
};

/// For each vertex, the other landmarks within reach, by ascending place in the list of landmarks.
struct LandmarkDistances {
  Buffer<i32> start;
  Buffer<Reached> items;
};

/// Shortest paths by straight steps of one or two edges, which come within a few percent of geodesics.
/// A landmark reaches at most a few times as many vertices as a flat disc would hold.
LandmarkDistances distances_to_landmarks(const Mesh& mesh, View<const Vec3> points, View<const i32> landmarks,
                                         float reach);

}  // namespace gyrus
