// Reading a volume at and about the vertices of a surface, which is in the volume's surface RAS.
#pragma once

#include "mesh/cortex_intensities.h"
#include "mesh/mesh.h"
#include "volume/image.h"

namespace gyrus {

/// Measured about a surface that lies near the border of grey and white. Throws if the inside is not the brighter.
/// `white` is wm.mgz, or empty; the surface does not count where it lines what was filled there.
CortexIntensities measure_cortex_intensities(const Mesh& mesh, View<const Vec3> points, const Image<float>& brain,
                                             const Image<u8>& white);

/// The intensity at `offset_mm` plus `share` of `lengths` (which may be empty) along each outward normal.
Buffer<float> sample_along_normals(const Mesh& mesh, View<const Vec3> points, const Image<float>& image,
                                   float offset_mm, View<const float> lengths = {}, float share = 0);

/// Clears the flag of each vertex that has `value` among the eight voxels around it.
void clear_vertices_beside(Buffer<u8>& flags, View<const Vec3> points, const Image<u8>& volume, u8 value);

}  // namespace gyrus
