#pragma once

#include "volume/image.h"

namespace gyrus {

/// (value - origin) * scale, with 0 for whatever is not finite.
Image<float> rescaled(const Image<float>& image, double scale, double origin = 0);

/// 0 where `below` is.
Image<float> divided(Image<float> above, const Image<float>& below);

Image<float> clamped(Image<float> image, float low, float high);

/// Of the voxels in the mask, or of all if it is empty; 0 if there are none.
double mean_value(const Image<float>& image, const Mask& mask = {});

}  // namespace gyrus
