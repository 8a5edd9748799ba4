#include "mesh/curvature.h"

#include "compute/launch.h"
#include "mesh/curvature_kernels.h"

namespace gyrus {

Curvatures fit_curvatures(const Mesh& mesh, View<const Vec3> points, int rings) {
  const Buffer<Vec3> normals = vertex_normals(mesh, points);
  const Lists around = neighbourhoods(mesh, rings);
  Curvatures found{{mesh.device(), points.size()}, {mesh.device(), points.size()}};
  launch(mesh.device(), points.size(), FitQuadrics{around, points, normals, found.mean, found.gaussian});
  return found;
}

Curvatures fit_sampled_curvatures(const Mesh& mesh, View<const Vec3> points, int rings, int directions) {
  const Buffer<Vec3> normals = vertex_normals(mesh, points);
  Curvatures found{{mesh.device(), points.size()}, {mesh.device(), points.size()}};
  launch(mesh.device(), points.size(),
         FitQuadricsAlongWalks{mesh.neighbours, points, normals, rings, directions, found.mean, found.gaussian});
  return found;
}

Buffer<float> smoothed_mean_curvature(const Mesh& mesh, View<const Vec3> points, int rings, int smoothing_steps) {
  Buffer<float> mean = fit_curvatures(mesh, points, rings).mean;
  smooth(mesh, mean, smoothing_steps);
  return mean;
}

PrincipalCurvatures principal_curvatures(float mean, float gaussian) {
  const float spread = std::copysign(std::sqrt(std::max(mean * mean - gaussian, 0.F)), mean);
  return {mean + spread, mean - spread};
}

}  // namespace gyrus
