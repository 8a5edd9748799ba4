// The transform to MNI305 whose size follows the skull, so that eTIV does not shrink with the brain.
#pragma once

#include "registration/atlas.h"

namespace gyrus {

/// Of MNI305's cavity. eTIV is this over the determinant of talairach.xfm (Buckner et al. 2004).
inline constexpr double mni305_cavity_mm3 = 1948106;

/// Takes the middle and the proportions of the cavity to those of the atlas's, and its volume to MNI305's. The
/// cavity's outline says little about its turn, so that is the one nearest to `brain_fit`.
Affined fit_to_skull(const Image<float>& cavity, const Atlas& atlas, const Affined& brain_fit);

}  // namespace gyrus
