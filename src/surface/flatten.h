#pragma once

#include <span>

#include "compute/device.h"
#include "mesh/surface.h"

namespace gyrus {

struct FlatMap {
  /// In mm, in ascending order, with the centre of the bounding box at the origin.
  Patch patch;
  double distance_error_percent = 0;
  /// Only at faults of the mesh.
  int folded_faces = 0;
};

/// Lays a disc flat, keeping the distances of `metric` and the faces' winding as seen from +z. `guide` is a smooth
/// shape of the disc; its y axis runs along the map's. Throws, saying where, if the faces are no disc.
FlatMap flatten(Device& device, std::span<const Int3> faces, std::span<const Vec3> metric, std::span<const Vec3> guide);

}  // namespace gyrus
