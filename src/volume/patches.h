#pragma once

#include "volume/image.h"

namespace gyrus {

struct Patch3d {
  double ml = 0;
  /// In scanner RAS, a point well inside it.
  Vec3d place;
};

/// The largest piece of a mask that is at least about 2 mm thick. Two sound outlines of one thing differ all over by
/// a voxel, and such rims do not count.
Patch3d largest_thick_patch(const Mask& mask);

/// The highest value within a mask, and where it is. The mask may not be empty.
struct Peak {
  float value = 0;
  Vec3d place;
};
Peak peak_within(const Image<float>& image, const Mask& where);

}  // namespace gyrus
