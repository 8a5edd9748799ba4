// Removes what is left of the bias field, by bringing the white matter that an atlas points out to the atlas's level.
#pragma once

#include "registration/atlas.h"
#include "volume/morph.h"

namespace gyrus {

struct AtlasNormalizationSettings {
  /// Each pass follows the field more closely; the last smooths it by three times `sigma_mm`.
  int passes = 3;
  double sigma_mm = 4;
  float least_prior = 0.6F;
  /// The share of the candidates, the most even ones, that become control points.
  double kept_share = 0.25;
  /// Voxels that are white matter whatever the atlas and their intensity say.
  std::vector<Int3> manual_points;
  bool manual_points_only = false;
  bool keep_control_points = false;
};

struct AtlasNormalization {
  Image<float> image;
  /// If asked for, on the scan's grid: each pass's control points, as labels and as the levels they aim at.
  std::vector<Image<float>> control_labels, control_levels;
};

/// `to_atlas` takes the scan's voxels to the atlas's.
AtlasNormalization normalize_to_atlas(const Image<float>& scan, const Atlas& atlas, const Warp& to_atlas,
                                      const AtlasNormalizationSettings& settings);

}  // namespace gyrus
