#pragma once

#include "mesh/mesh.h"

namespace gyrus {

/// A spherical map of any closed mesh, whose overlaps lie at its handles. It keeps no distances.
Buffer<Vec3> quick_sphere(const Mesh& mesh, const Buffer<Vec3>& inflated, float radius);

}  // namespace gyrus
