#include "surface/folding_atlas.h"

#include "base/error.h"
#include "mesh/point_grid.h"
#include "surface/sphere.h"

namespace gyrus {

std::vector<Vec3> on_standard_sphere(std::span<const Vec3> points) {
  const auto [least, most] = std::ranges::minmax(points, {}, length_squared);
  if (!(length(least) > 0.9F * length(most))) {
    throw Error(
        "not a sphere about the origin, as its radius runs from {:.1f} to {:.1f}; give the result of mris_sphere or "
        "mris_register",
        length(least), length(most));
  }
  // Rounding anew could fold a sliver.
  const bool standard = length(least) > standard_sphere_radius - 0.01F && length(most) < standard_sphere_radius + 0.01F;
  std::vector<Vec3> scaled;
  for (const Vec3 point : points) scaled.push_back(standard ? point : normalized(point) * standard_sphere_radius);
  return scaled;
}

std::vector<i32> nearest_vertices(Device& device, std::span<const Vec3> sources, std::span<const Vec3> targets) {
  return nearest_on_sphere(device, Buffer<Vec3>(device, sources), Buffer<Vec3>(device, targets)).download();
}

FoldingMaps sample_folding(Device& device, std::span<const Vec3> sphere, const FoldingMaps& maps) {
  const std::vector<i32> nearest = nearest_vertices(device, sphere, icosphere(atlas_order).vertices);
  return {gathered(maps.sulc, nearest), gathered(maps.curv, nearest), gathered(maps.places, nearest),
          gathered(maps.cortex, nearest)};
}

}  // namespace gyrus
