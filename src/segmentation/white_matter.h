// Finding white matter by intensity, in a skull-stripped scan whose white matter is at about 110.
#pragma once

#include <optional>

#include "volume/image.h"

namespace gyrus {

/// The standard deviation of the noise in tissue.
float noise_level(const Image<float>& brain);

/// Non-local means over the 26 neighbours, with patches of 3 x 3 x 3. Zeros stay zero.
Image<float> denoise(const Image<float>& brain);

struct TissueLevels {
  float white = 0;
  float grey = 0;
};

/// The typical intensities of the two tissues. Throws if the scan has no such two.
TissueLevels tissue_levels(const Image<float>& brain);

struct WhiteMatterSettings {
  /// The width of the neighbourhood in which the border between grey and white is found.
  double window_mm = 13;
  /// Limits for white matter's intensity, in place of those found from the scan.
  std::optional<float> lowest, highest;
};

/// The intensity where there is white matter, and 0 elsewhere.
Image<u8> segment_white_matter(const Image<float>& brain, const TissueLevels& levels,
                               const WhiteMatterSettings& settings = {});

}  // namespace gyrus
