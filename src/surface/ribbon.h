#pragma once

#include "volume/image.h"

namespace gyrus {

/// Writes one hemisphere over `ribbon`. Inside the white surface is white, whatever the pial says.
void paint_ribbon(Image<u8>& ribbon, const Mask& in_white, const Mask& in_pial, u8 white_label, u8 cortex_label);

}  // namespace gyrus
