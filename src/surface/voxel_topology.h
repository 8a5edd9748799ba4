#pragma once

#include "volume/image.h"

namespace gyrus {

/// The mask's main piece, changed as cheaply as can be found into a solid ball: no handle and no cavity.
///
/// `evidence` is the image's vote for each voxel: 1 for plain object, -1 for plain background, 0 for undecided.
/// The mask holds zeros and ones, is not empty, and keeps two voxels clear of the grid's edge.
Mask make_ball(const Mask& object, const Image<float>& evidence);

}  // namespace gyrus
