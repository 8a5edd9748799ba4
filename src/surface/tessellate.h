#pragma once

#include "mesh/surface.h"
#include "volume/image.h"

namespace gyrus {

/// What happens where voxels touch by only an edge or a corner.
enum class Contacts : u8 {
  /// One vertex for each corner, as in FreeSurfer. The mesh is pinched there.
  shared,
  /// Each sheet of surface gets a vertex of its own, moved slightly apart.
  parted
};

/// Two triangles for each voxel face between the object and the rest, with vertices at voxel corners.
/// `to_surface` takes the mask's voxels to the coordinates wanted.
Surface tessellate(const Mask& object, const Affined& to_surface, Contacts contacts);

}  // namespace gyrus
