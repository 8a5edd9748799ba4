#pragma once

#include <span>
#include <vector>

#include "compute/math.h"

namespace gyrus {

/// `goal`, changed so that no face is folded which is not folded in `start`. Both lie on the standard sphere.
/// It nudges the vertices of folded faces and, where that fails, straightens the warp in ever larger discs.
std::vector<Vec3> unfolded_between(std::span<const Int3> faces, const std::vector<Vec3>& start,
                                   const std::vector<Vec3>& goal);

}  // namespace gyrus
