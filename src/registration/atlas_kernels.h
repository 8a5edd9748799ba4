#pragma once

#include "registration/atlas_cells.h"

namespace gyrus {

struct SumChosenStructures {
  AtlasCells atlas;
  View<const u8> chosen;
  bool times_mean;
  Grid<float> total;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const auto entries = atlas.at({x, y, z});
    float value = 0;
    for (int k = 0; k < entries.size(); ++k) {
      if (chosen[entries[k].structure] != 0) value += entries[k].prior * (times_mean ? entries[k].mean : 1);
    }
    total(x, y, z) = value;
  }
};
GYRUS_KERNEL(SumChosenStructures);

}  // namespace gyrus
