#pragma once

#include "volume/image.h"

namespace gyrus {

/// The entropy of the intensities around each voxel, which looks alike in scans of different contrast (Wachinger and
/// Navab 2012).
Image<float> local_entropy(const Image<float>& scan);

}  // namespace gyrus
