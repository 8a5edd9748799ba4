#pragma once

#include "volume/grid.h"

namespace gyrus {

struct ShapeRelief {
  View<const float> scan, prior;
  float white, outside_weight;
  View<float> relief;
  GYRUS_HD void operator()(int i) const {
    // Fat is brighter than white matter but must not be higher; a slight slope is left, against plateaus.
    const float height = std::min(scan[i], white + 0.01F * (scan[i] - white));
    const float weight = prior.empty() ? 1 : outside_weight + (1 - outside_weight) * prior[i];
    relief[i] = height > 0.15F * white ? height * weight : 0;
  }
};
GYRUS_KERNEL(ShapeRelief);

/// Counts, for each voxel, the axes along which the mask lies on both sides of it.
struct CountEnclosingAxes {
  Grid<const u8> mask;
  int axis;
  Grid<u8> counts;
  GYRUS_HD void operator()(int u, int v, int /*unused*/) const {
    const Int3 start = axis == 0 ? Int3{0, u, v} : (axis == 1 ? Int3{u, 0, v} : Int3{u, v, 0});
    const Int3 step = face_step(2 * axis);
    int first = 0;
    int last = mask.size[axis] - 1;
    while (first <= last && mask(start + step * first) == 0) ++first;
    while (first <= last && mask(start + step * last) == 0) --last;
    for (int k = first; k <= last; ++k) ++counts(start + step * k);
  }
};
GYRUS_KERNEL(CountEnclosingAxes);

struct ClassifyHeadTissue {
  View<const float> scan;
  View<const u8> brain, inner_skull, outer_skull, skin;
  float white;
  View<u8> classes;
  GYRUS_HD void operator()(int i) const {
    const float level = scan[i] / white;
    if (brain[i] != 0 && level > 0.45F) {
      classes[i] = level > 0.86F ? 5 : 4;
    } else if (outer_skull[i] != 0) {
      classes[i] = inner_skull[i] != 0 ? 3 : 2;
    } else {
      classes[i] = skin[i] == 0 ? 0 : (level > 1.1F ? 6 : 1);
    }
  }
};
GYRUS_KERNEL(ClassifyHeadTissue);

}  // namespace gyrus
