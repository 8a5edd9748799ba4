// Keeps a displacement field one to one. Displacements are in units of their own lattice, and 0 on its border.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// Shortens the step from `before` to `after` wherever it would squeeze a corner of a cell too far.
void hold_back_from_folding(const Image<Vec3>& before, Image<Vec3>& after);

/// The same field on a lattice of twice the resolution, with every corner's Jacobian positive.
Image<Vec3> refined_without_folds(const Image<Vec3>& displacement);

}  // namespace gyrus
