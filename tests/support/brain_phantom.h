// A head of ellipsoids with FreeSurfer's labels and T1 intensities, and an atlas trained on it.
#pragma once

#include <functional>

#include "volume/gca.h"
#include "volume/image.h"

namespace gyrus::test {

/// From a scan's scanner RAS to the phantom's own.
using Deformation = std::function<Vec3d(Vec3d)>;

struct BrainPhantom {
  Deformation deformation = [](Vec3d p) { return p; };
  double ventricle_size = 1;
  bool with_head = false;
  bool with_lesion = false;
  /// The change in gain over 100 mm upwards.
  double bias = 0;
  float noise = 3;

  /// 3 mm voxels.
  static Geometry grid();
  Image<i32> labels(Device& device) const;
  Image<float> scan(Device& device) const;
};

/// Priors at 3 mm, from five slightly different phantoms. Made once.
const Gca& phantom_atlas();

double dice(const std::vector<i32>& a, const std::vector<i32>& b, int label);

}  // namespace gyrus::test
