// Curvature from a quadric fitted about each vertex. It is positive in sulci and negative on gyri, as in FreeSurfer.
#pragma once

#include "mesh/mesh.h"

namespace gyrus {

struct Curvatures {
  Buffer<float> mean, gaussian;
};

/// Fitted to all vertices within `rings` edges.
Curvatures fit_curvatures(const Mesh& mesh, View<const Vec3> points, int rings = 2);

/// Fitted to the vertices met on walks of `rings` edges in several directions, which is cheaper for wide fits.
Curvatures fit_sampled_curvatures(const Mesh& mesh, View<const Vec3> points, int rings, int directions);

/// The content of `curv`, for 2 rings and 10 steps.
Buffer<float> smoothed_mean_curvature(const Mesh& mesh, View<const Vec3> points, int rings, int smoothing_steps);

/// `first` has the larger magnitude.
struct PrincipalCurvatures {
  float first, second;

  float folding() const { return std::abs(first) * (std::abs(first) - std::abs(second)); }
};

PrincipalCurvatures principal_curvatures(float mean, float gaussian);

}  // namespace gyrus
