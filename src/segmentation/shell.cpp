#include "segmentation/shell.h"

#include "mesh/enclosure.h"
#include "mesh/icosphere.h"
#include "segmentation/shell_kernels.h"

namespace gyrus {

Shells::Shells(Device& device, Vec3d centre) : Shells(device, centre, icosphere(5, 1)) {}

Shells::Shells(Device& device, Vec3d centre, const Surface& sphere)
    : centre_(centre), mesh_(device, sphere), directions_(device, sphere.vertices) {}

Radii Shells::outermost_crossing(const Image<float>& image, float level) const {
  Radii radii(mesh_.device(), directions_.size());
  launch(mesh_.device(), radii.size(),
         FindOutermostCrossing{{image, to_voxels(image.geometry).as<float>(), directions_}, level, radii});
  return radii;
}

Radii Shells::first_dark_edge(const Image<float>& image, const Radii& start, float level, float reach_mm) const {
  Radii radii(mesh_.device(), start.size());
  launch(mesh_.device(), radii.size(),
         FindFirstDarkEdge{{image, to_voxels(image.geometry).as<float>(), directions_}, start, level, reach_mm, radii});
  return radii;
}

Radii Shells::without_spikes(Radii radii, float allowed_mm, int steps) const {
  Radii next(mesh_.device(), radii.size());
  for (int step = 0; step < steps; ++step, radii.swap(next))
    launch(mesh_.device(), radii.size(), TrimShellSpikes{mesh_.neighbours, radii, allowed_mm, next});
  return radii;
}

Radii Shells::stretched_over(Radii radii, int steps) const {
  Radii next(mesh_.device(), radii.size());
  for (int step = 0; step < steps; ++step, radii.swap(next))
    launch(mesh_.device(), radii.size(), StretchShell{mesh_.neighbours, radii, next});
  return radii;
}

Radii Shells::smoothed(Radii radii, int steps) const {
  smooth(mesh_, radii, steps);
  return radii;
}

Radii Shells::offset(const Radii& radii, float mm, const Radii& inner, float gap_mm) const {
  Radii moved(mesh_.device(), radii.size());
  const Buffer<Vec3> normals = vertex_normals(mesh_, points(smoothed(radii.clone(), 4)));
  launch(mesh_.device(), radii.size(), OffsetShell{directions_, normals, radii, inner, mm, gap_mm, moved});
  return moved;
}

Buffer<Vec3> Shells::points(const Radii& radii) const {
  Buffer<Vec3> placed(mesh_.device(), radii.size());
  launch(mesh_.device(), radii.size(), PlaceShellPoints{directions_, radii, placed});
  return placed;
}

Surface Shells::surface(const Radii& radii) const {
  Surface result{.vertices = points(radii).download(), .faces = mesh_.faces.download(), .in_scanner_space = true};
  for (Vec3& vertex : result.vertices) vertex += centre_.as<float>();
  return result;
}

Mask Shells::enclosed(const Radii& radii, const Geometry& grid) const {
  return enclosed_voxels(mesh_.faces, points(radii), grid, to_voxels(grid));
}

}  // namespace gyrus
