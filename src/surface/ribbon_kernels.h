#pragma once

#include "compute/kernel.h"

namespace gyrus {

struct PaintRibbon {
  View<const u8> in_white, in_pial;
  u8 white_label, cortex_label;
  View<u8> ribbon;
  GYRUS_HD void operator()(int i) const {
    const u8 outside_white = in_pial[i] != 0 ? cortex_label : ribbon[i];
    ribbon[i] = in_white[i] != 0 ? white_label : outside_white;
  }
};
GYRUS_KERNEL(PaintRibbon);

}  // namespace gyrus
