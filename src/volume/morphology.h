// Distances and morphology with balls. The cost grows with the reach, so crop first and ask for no more than needed.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// The exact distance in mm from each voxel centre to the nearest one of the mask, capped at `reach_mm`.
Image<float> distance_to(const Mask& mask, double reach_mm);

/// A radius of 1 voxel adds the 6 face neighbours, 1.5 the 18, and 1.8 all 26.
Mask dilate(const Mask& mask, double radius_mm);
/// The edge of the grid does not erode.
Mask erode(const Mask& mask, double radius_mm);

inline Mask closed(const Mask& mask, double radius_mm) { return erode(dilate(mask, radius_mm), radius_mm); }
inline Mask opened(const Mask& mask, double radius_mm) { return dilate(erode(mask, radius_mm), radius_mm); }

}  // namespace gyrus
