#include "surface/inflate.h"

#include <numeric>

#include "base/error.h"
#include "compute/primitives.h"
#include "mesh/geodesics.h"
#include "surface/inflate_kernels.h"

namespace gyrus {

Inflation inflate(const Mesh& mesh, const Buffer<Vec3>& surface, const InflationSettings& settings) {
  // The distance force is smooth and slow, so it serves for several steps.
  constexpr int steps_per_distance_force = 2;
  Device& device = mesh.device();
  const int count = mesh.vertex_count();
  const auto rest_area = static_cast<float>(total_area(mesh, surface));
  if (!(rest_area > 0)) throw Error("the surface has no area; give one whose vertices do not coincide");
  const Lists near = neighbourhoods(mesh, settings.distance_rings);
  const Buffer<float> rest_lengths = step_lengths(near, surface);

  Inflation result{surface.clone()};
  Buffer<Vec3>& points = result.points;
  Buffer<Vec3> face_normals(device, mesh.face_count()), normals(device, count), springs(device, count);
  Buffer<Vec3> forces = filled<Vec3>(device, count), velocities = filled<Vec3>(device, count);
  Buffer<float> sulc = filled<float>(device, count);
  Buffer<double> area(device, 1), outward_spring(device, 1);
  for (int averages = settings.first_averages;; averages /= 2) {
    const float weight = settings.distance_weight * std::sqrt(static_cast<float>(averages)) *
                         static_cast<float>(count) / static_cast<float>(near.items.size());
    if (weight == 0) fill(forces, {});
    for (int step = 0; step < settings.steps_per_level; ++step) {
      sum_into(device, mesh.face_count(), SumInflationAreas{mesh.faces, points, face_normals}, area);
      sum_into(device, count,
               FindInflationSprings{mesh.faces_at, mesh.neighbours, points, face_normals, normals, springs},
               outward_spring);
      if (weight > 0 && step % steps_per_distance_force == 0) {
        launch(device, count,
               RestoreInflationDistances{near, rest_lengths, points, normals, area, rest_area, weight, forces});
        smooth(mesh, forces, averages);
      }
      launch(device, count,
             StepInflation{normals, springs, forces, area, outward_spring, rest_area, velocities, points, sulc});
    }
    const double elevations = sum(device, count, SumSquaredElevations{near, points, normals})[0];
    result.flatness = static_cast<float>(std::sqrt(elevations / near.items.size()));
    if (averages == 0 || result.flatness < settings.target_flatness) break;
  }

  const float scale = settings.keep_area ? static_cast<float>(std::sqrt(rest_area / total_area(mesh, points))) : 1;
  transform_points(device, points,
                   Affine::scaling({scale, scale, scale}) * Affine::translation(-bounds_of(device, points).centre()));
  result.sulc = sulc.download();
  const auto mean = static_cast<float>(std::accumulate(result.sulc.begin(), result.sulc.end(), 0.) / count);
  for (float& depth : result.sulc) depth -= settings.centre_sulc ? mean : 0;
  return result;
}

}  // namespace gyrus
