#include "mesh/enclosure.h"

#include "mesh/enclosure_kernels.h"
#include "mesh/mesh.h"

namespace gyrus {
namespace {

Buffer<Vec3> in_voxels(Device& device, View<const Vec3> points, const Affined& to_voxels) {
  Buffer<Vec3> moved(device, points.size());
  moved.copy_from(points);
  transform_points(device, moved, to_voxels.as<float>());
  return moved;
}

}  // namespace

Mask enclosed_voxels(const Buffer<Int3>& faces, View<const Vec3> points, const Geometry& grid,
                     const Affined& to_voxels) {
  Device& device = faces.device();
  Mask inside(device, grid, 0);
  if (faces.empty()) return inside;
  const Bounds bounds = bounds_of(device, in_voxels(device, points, to_voxels));
  const Box box = Box{floor_to_int(bounds.low), floor_to_int(bounds.high)}.grown(2).within(grid.size);
  if (box.empty()) return inside;

  Buffer<Int3> fixed(device, points.size());
  launch(device, points.size(),
         PointsToFixedVoxels{points, Affined::translation(-box.low.as<double>()) * to_voxels, fixed});
  Image<i32> crossings(device, grid.cropped(box), 0);
  Mask on_surface(device, crossings.geometry, 0);
  launch(device, faces.size(), CountRayCrossings{faces, fixed, crossings, on_surface});
  launch(device, Int3{box.size().x, box.size().y, 1}, FillBetweenCrossings{crossings, on_surface, box.low, inside});
  return inside;
}

Image<float> signed_distances(const Buffer<Int3>& faces, View<const Vec3> points, const Mask& inside,
                              const Affined& to_voxels, float cap) {
  Device& device = inside.device();
  const Buffer<Vec3> moved = in_voxels(device, points, to_voxels);
  Image<u32> nearest(device, inside.geometry, ordered_bits(cap * cap));
  launch(device, faces.size(), SpreadFaceDistances{faces, moved, cap, nearest});
  Image<float> distances(device, inside.geometry);
  launch(device, distances.count(), SignFaceDistances{nearest, inside, distances});
  return distances;
}

}  // namespace gyrus
