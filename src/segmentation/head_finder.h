// A network at 2 mm marks the brain and the skull's cavity, in any contrast and pose.
#pragma once

#include "segmentation/network.h"

namespace gyrus {

/// Each voxel's share, from 0 to 1, on one grid of about 2 mm around the head. The ventricles count as brain.
struct FoundHead {
  Image<float> cavity, brain;

  double cavity_mm3() const;
  Mask cavity_on(const Geometry& grid) const;
  Mask brain_on(const Geometry& grid) const;
};

/// Throws if the scan shows no brain.
FoundHead find_head(const Network& finder, const Image<float>& scan);

/// Whether there is a scalp around the cavity. Without one, the cavity is only what would suit the brain.
bool shows_skull(const FoundHead& head, const Image<float>& scan);

/// The distance in mm from the outline of `shares`, without its holes: negative inside, and at most `reach_mm` in size.
Image<float> distance_from_outline(const Image<float>& shares, const Geometry& grid, double reach_mm);

}  // namespace gyrus
