#pragma once

namespace gyrus {

/// The usual intensities on either side of a hemisphere's cortex.
struct CortexIntensities {
  float white = 0, white_spread = 0;
  float grey = 0, grey_spread = 0;
  float fluid = 0;
};

}  // namespace gyrus
