// Which voxel centres a closed mesh encloses, and how far they are from it. `to_voxels` takes the mesh to the grid.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// Exact for coordinates rounded to 2⁻¹⁷ voxels. A centre on the surface is outside, and one enclosed twice is inside.
Mask enclosed_voxels(const Buffer<Int3>& faces, View<const Vec3> points, const Geometry& grid,
                     const Affined& to_voxels);

/// In voxels, positive where `inside`, and at most `cap` in size.
Image<float> signed_distances(const Buffer<Int3>& faces, View<const Vec3> points, const Mask& inside,
                              const Affined& to_voxels, float cap);

}  // namespace gyrus
