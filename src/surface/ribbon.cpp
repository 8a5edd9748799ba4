#include "surface/ribbon.h"

#include "surface/ribbon_kernels.h"

namespace gyrus {

void paint_ribbon(Image<u8>& ribbon, const Mask& in_white, const Mask& in_pial, u8 white_label, u8 cortex_label) {
  launch(ribbon.device(), ribbon.count(), PaintRibbon{in_white, in_pial, white_label, cortex_label, ribbon});
}

}  // namespace gyrus
