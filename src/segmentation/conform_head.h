// Conforming for a scan that is known to show a head, as scanners and converters really leave it.
#pragma once

#include "volume/conform.h"

namespace gyrus {

/// With the air at about 0, nothing below it, MP2RAGE's noise around the head removed, and lone values that are not
/// numbers filled in. An ordinary scan stays as it is. Throws for a CT.
Image<float> with_dark_air(const Image<float>& scan);

/// FreeSurfer's conformed cube, but at most 256 mm wide, and moved to hold the brain where that crops the scan.
Geometry conformed_around_head(const Image<float>& scan, ConformSettings settings);

}  // namespace gyrus
