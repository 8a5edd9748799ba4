// The affine fit of a scan to an atlas: a search over poses, then Gauss-Newton steps on their correlation.
#pragma once

#include <optional>

#include "registration/atlas.h"

namespace gyrus {

/// Where a brain is known to lie, and its size over the atlas's, by length.
struct BrainPlace {
  Vec3d centre;
  double size = 1;
};

struct AffineSettings {
  /// With it, only the turns are searched.
  std::optional<BrainPlace> brain;
  /// From the scan's scanner RAS to the atlas's. It competes with the best poses of the search.
  std::optional<Affined> start;
  bool rigid = false;
  double most_degrees = 30;
};

struct AffineFit {
  /// From the scan's scanner RAS to the atlas's.
  Affined matrix;
  /// Of the scan with the atlas's expected image, over the brain.
  double correlation = 0;
  /// Whether the scan looks more like the atlas's head than like its brain alone.
  bool with_head = false;
};

AffineFit fit_affine_to_atlas(const Image<float>& scan, const Atlas& atlas, const AffineSettings& settings = {});

}  // namespace gyrus
