#pragma once

#include "volume/image.h"

namespace gyrus {

/// Pearson's, over a mask; 0 if either image is flat there.
double correlation_within(const Image<float>& first, const Image<float>& second, const Mask& where);

/// The correlation of two aligned scans at the scale of the cortex's folds, which differ from person to person as
/// fingerprints do. Bias, noise and motion lie at other scales.
double likeness_of_folds(const Image<float>& first, const Image<float>& second, const Mask& where);

}  // namespace gyrus
