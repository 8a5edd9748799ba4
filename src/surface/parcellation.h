// Dividing a registered hemisphere into regions.
#pragma once

#include "surface/folding_atlas.h"

namespace gyrus {

/// Region 0 is no region: the medial wall.
struct RegionAtlas {
  static constexpr int candidates = 4;

  /// The likeliest regions at each of the atlas's vertices, best first, one candidate's map after the other.
  /// Every vertex has a candidate other than 0.
  std::vector<i32> regions;
  std::vector<float> probabilities;
  ColourTable table;
};

/// `examples` give a region for each of the atlas's vertices. Their shares are blurred by `blur_mm`.
RegionAtlas train_region_atlas(Device& device, const std::vector<std::vector<i32>>& examples, const ColourTable& table,
                               float blur_mm);

/// A region for each vertex, or -1. Where `is_cortex` is given, it decides which vertices have one.
/// Borders are drawn toward the depths of the sulci, where `curvature` is highest.
std::vector<i32> parcellate(const Mesh& mesh, const std::vector<Vec3>& registered, View<const float> curvature,
                            const std::vector<u8>& is_cortex, const RegionAtlas& atlas);

}  // namespace gyrus
