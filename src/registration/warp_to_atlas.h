// The non-linear fit of a scan to an atlas: the elastic warp under which the atlas's mixture of structures best
// explains the scan's intensities (the model of Ashburner and Friston 2005).
#pragma once

#include "registration/intensity_model.h"
#include "volume/morph.h"

namespace gyrus {

struct WarpSettings {
  /// Relative to the usual.
  float stiffness = 1;
  /// Lets the ventricles stretch further, and gives them more steps to do so.
  bool big_ventricles = false;
};

struct WarpFit {
  /// No cell of it is folded.
  Morph morph;
  std::vector<LabelIntensity> intensities;
};

/// The scan is zero outside the brain's mask, and `start` takes its voxels to the atlas's.
WarpFit fit_warp_to_atlas(const Image<float>& scan, const Atlas& atlas, const Affined& start,
                          const WarpSettings& settings = {});

}  // namespace gyrus
