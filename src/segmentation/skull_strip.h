// A watershed finds the brain, and a surface is then fitted around it (after Ségonne et al. 2004).
#pragma once

#include <functional>

#include "segmentation/head.h"
#include "segmentation/head_finder.h"
#include "segmentation/shell.h"

namespace gyrus {

struct WatershedSettings {
  float preflood_percent = 25;
  /// Scanner positions whose basins are brain.
  std::vector<Vec3d> seeds;
  /// The probability of brain on a given grid, if an atlas has been aligned.
  std::function<Image<float>(const Geometry&)> prior;
  /// With a prior: how much of its height a voxel keeps where the prior is 0.
  float outside_weight = 0.82F;
  /// A basin is brain if its mean prior reaches this. Without an atlas, the prior is the hull of the main basin.
  float least_mean_prior = 0.32F;
};

/// The brain's tissue, on a grid of about 2 mm. The scan has white matter at 110.
Mask brain_by_watershed(const Image<float>& scan, const HeadEstimate& head, const WatershedSettings& settings);

/// The two fail on different heads: the watershed drops gyri that wide sulci part from the rest, and may leak through
/// a thin skull; the finder is coarse where the brain lies tight in the skull.
Mask joined_with_found_brain(const Mask& basins, const FoundHead& head);
/// The finder's brain, with its sulci closed and a margin around it.
Mask around_found_brain(const FoundHead& head, const Geometry& grid, double margin_mm);

/// The smooth hull of a mask.
Radii hull_of(const Shells& shells, const Mask& brain);

/// Moves the hull to the edge of the cortex in the scan, and then `margin_mm` further.
Radii fit_brain_surface(const Shells& shells, const Radii& hull, const Image<float>& scan, float margin_mm);

struct HeadLayers {
  Radii inner_skull, outer_skull, skin;
};

/// The skin is found in the scan. As in FreeSurfer, the skull's surfaces are offsets of the brain's and the skin's.
HeadLayers find_head_layers(const Shells& shells, const Radii& brain, const Image<float>& scan);

/// 0 outside, 1 scalp, 2 skull, 3 fluid, 4 grey matter, 5 white matter, 6 fat.
Image<u8> classify_head(const Shells& shells, const HeadLayers& layers, const Mask& brain, const Image<float>& scan);

/// The head as one solid piece, without the noise around it.
Mask solid_head(const Image<float>& scan, float level);

}  // namespace gyrus
