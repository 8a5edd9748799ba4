#pragma once

#include "registration/atlas.h"

namespace gyrus {

/// How a scan looks through an affine fit to the atlas.
struct AtlasMatch {
  /// With the atlas's expected image, over the brain and its dark rim.
  double correlation = 0;
  /// The median where the atlas expects white matter over that where it expects cortex; in the atlas's own image too.
  double white_over_cortex = 0, expected_white_over_cortex = 0;
  /// Of the atlas's brain, the share where the scan has nothing.
  double missing_share = 0;
};

/// `to_atlas` takes the scan's scanner RAS to the atlas's.
AtlasMatch match_with_atlas(const Image<float>& scan, const Atlas& atlas, const Affined& to_atlas);

}  // namespace gyrus
