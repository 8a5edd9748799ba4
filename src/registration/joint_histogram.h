// The costs for scans of different contrast, from their joint histogram.
#pragma once

#include "registration/robust_registration.h"

namespace gyrus {

struct JointMerit {
  /// Higher is better.
  double value = 0;
  /// For each bin: how one sample's share of the merit changes with the movable's bin (x) and the target's (y).
  std::vector<Vec3> slopes;
};

/// `counts` holds one or more histograms of bins x bins, the movable's bin fastest, which are added up.
JointMerit joint_merit(const std::vector<i64>& counts, int bins, RegistrationCost cost);

}  // namespace gyrus
