#pragma once

#include "surface/folding_atlas.h"

namespace gyrus {

struct SphereRegistrationSettings {
  /// The largest rotation tried.
  float most_degrees = 180;
  /// Relative to the usual weights.
  float sulc_weight = 1, curv_weight = 1, stiffness = 1;
};

struct SphereRegistration {
  /// On the standard sphere. No face is folded that was not before.
  std::vector<Vec3> points;
  float degrees = 0;
  /// Of sulc with the target's, after the rotation and at the end.
  double rigid_correlation = 0, final_correlation = 0;
};

/// Turns and then warps a hemisphere's standard sphere until its folding, given by vertex, matches the target's, given
/// on the atlas's vertices (Fischl, Sereno, Tootell and Dale 1999).
SphereRegistration register_sphere(Device& device, const Surface& sphere, const FoldingMaps& folding,
                                   const FoldingMaps& target, const SphereRegistrationSettings& settings);

}  // namespace gyrus
