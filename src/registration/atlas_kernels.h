#pragma once

#include "registration/atlas_cells.h"

namespace gyrus {

struct SumWeightedStructures {
  AtlasCells atlas;
  View<const float> weights;
  bool times_mean;
  Grid<float> total;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const auto entries = atlas.at({x, y, z});
    float value = 0;
    for (int k = 0; k < entries.size(); ++k) {
      value += weights[entries[k].structure] * entries[k].prior * (times_mean ? entries[k].mean : 1);
    }
    total(x, y, z) = value;
  }
};
GYRUS_KERNEL(SumWeightedStructures);

}  // namespace gyrus
