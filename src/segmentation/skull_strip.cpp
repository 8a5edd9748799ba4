#include "segmentation/skull_strip.h"

#include "base/error.h"
#include "segmentation/skull_strip_kernels.h"
#include "segmentation/watershed.h"
#include "volume/components.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"
#include "volume/volume.h"

namespace gyrus {
namespace {

/// Between fluid and cortex.
constexpr float tissue_level = 0.45F * white_level;
constexpr float skin_level = 0.25F * white_level;
/// What the preflooding is a percentage of.
constexpr float contrast = white_level - tissue_level;

std::vector<u8> seeded_basins(const Basins& basins, const Image<float>& coarse, const HeadEstimate& head,
                              const std::vector<Vec3d>& seeds) {
  const Mask core = ball(coarse.device(), coarse.geometry, head.centre, 0.6 * head.radius);
  const auto white_voxels =
      basin_totals(basins, convert<float>(both(core, threshold(coarse, 0.9F * white_level, 1.15F * white_level))));
  const auto main_basin = std::ranges::max_element(white_voxels);
  if (main_basin == white_voxels.end() || *main_basin == 0)
    throw Error("no white matter was found in the middle of the head; check the scan, or give -c and -r");
  std::vector<u8> chosen(basins.count);
  chosen[main_basin - white_voxels.begin()] = 1;
  const Grid<const i32> grid = basins.of_voxel;
  for (const Vec3d seed : seeds) {
    const Int3 voxel = round_to_int(coarse.geometry.voxel_to_scanner().inverse()(seed).as<float>());
    const int basin = grid.contains(voxel) ? basins.of_voxel.voxels.download_one(grid.index(voxel)) : -1;
    if (basin < 0) throw Error("a seed lies outside the head; put it in the brain");
    chosen[basin] = 1;
  }
  return chosen;
}

struct Flood {
  Basins basins;
  std::vector<u8> chosen;
};

/// Lowers a flood that joins the brain to the scalp. If none parts them, the head has no scalp and the first stands.
Flood flood_short_of(const Mask& scalp, float depth, const std::function<Flood(float)>& flood) {
  constexpr float shallowest = 2;
  const i64 most_shared = measure_mask(scalp).voxels / 50;
  const auto parted = [&](const Flood& tried) {
    return measure_mask(both(scalp, mask_of_basins(tried.basins, tried.chosen))).voxels <= most_shared;
  };
  Flood first = flood(depth);
  if (parted(first)) return first;
  while ((depth *= 0.6F) > shallowest) {
    if (Flood lower = flood(depth); parted(lower)) return lower;
  }
  return first;
}

}  // namespace

Mask brain_by_watershed(const Image<float>& scan, const HeadEstimate& head, const WatershedSettings& settings) {
  Device& device = scan.device();
  const Image<float> coarse = coarsen_to(scan, 2);
  Image<float> prior = settings.prior ? settings.prior(coarse.geometry) : Image<float>();
  Image<float> relief(device, coarse.geometry);
  launch(device, coarse.count(), ShapeRelief{coarse, prior, white_level, settings.outside_weight, relief});
  const Mask tissue = threshold(coarse, tissue_level);
  const Mask scalp = without(tissue, erode(solid_head(coarse, skin_level), 4.5));
  const auto flood = [&](float depth) {
    Basins found = find_basins(relief, depth);
    std::vector<u8> seeded = seeded_basins(found, coarse, head, settings.seeds);
    return Flood{std::move(found), std::move(seeded)};
  };
  auto [basins, chosen] = flood_short_of(scalp, settings.preflood_percent / 100 * contrast, flood);
  const Mask allowed = prior.empty() ? tissue.clone() : both(tissue, dilate(threshold(prior, 0.5F), 12));
  const auto sizes = basin_totals(basins, convert<float>(tissue));
  for (int round = 0; round < (settings.prior ? 1 : 2); ++round) {
    if (!settings.prior) prior = convert<float>(dilate(closed(both(mask_of_basins(basins, chosen), tissue), 14), 2));
    const auto priors = basin_totals(basins, masked(prior, tissue));
    for (int basin = 0; basin < basins.count; ++basin)
      chosen[basin] |= static_cast<u8>(sizes[basin] > 0 && priors[basin] >= settings.least_mean_prior * sizes[basin]);
  }

  // Opening cuts off the dura, sinuses and nerves; what it takes from the gyri is grown back.
  const Mask found = both(mask_of_basins(basins, chosen), allowed);
  Mask brain = both(found, dilate(largest_component(erode(found, 3.5)), 4.5));
  if (measure_mask(brain).voxels == 0) throw Error("the watershed found no brain; check the scan, or raise -h");
  return brain;
}

Mask joined_with_found_brain(const Mask& basins, const FoundHead& head) {
  constexpr double most_past_cavity_mm = 4;
  return either(both(basins, dilate(head.cavity_on(basins.geometry), most_past_cavity_mm)),
                largest_component(head.brain_on(basins.geometry)));
}

Mask around_found_brain(const FoundHead& head, const Geometry& grid, double margin_mm) {
  // A thin gyrus fills only part of the finder's voxels.
  constexpr float least_share = 0.3F;
  constexpr double sulcus_mm = 4;
  const Mask solid = fill_holes(closed(threshold(head.brain, least_share), sulcus_mm));
  return threshold(distance_from_outline(convert<float>(solid), grid, margin_mm + 1), -1e9F,
                   static_cast<float>(margin_mm));
}

Radii hull_of(const Shells& shells, const Mask& brain) {
  return shells.without_spikes(shells.outermost_crossing(convert<float>(closed(brain, 6)), 0.5F), 1, 3);
}

Radii fit_brain_surface(const Shells& shells, const Radii& hull, const Image<float>& scan, float margin_mm) {
  Radii edge = shells.first_dark_edge(scan, shells.offset(hull, -1), tissue_level, 4);
  return shells.offset(shells.smoothed(shells.stretched_over(shells.without_spikes(std::move(edge), 1, 2), 6), 1),
                       margin_mm);
}

Mask solid_head(const Image<float>& scan, float level) {
  const Mask tissue = opened(threshold(scan, level), 1.1 * scan.geometry.voxel_size.x);
  // The skull and the sinuses are dark, and open to the air or to the edge of the scan, so they are no plain holes.
  Image<u8> counts(scan.device(), scan.geometry, 0);
  const Int3 size = scan.size();
  for (int axis = 0; axis < 3; ++axis) {
    launch(scan.device(), Int3{axis == 0 ? size.y : size.x, axis == 2 ? size.y : size.z, 1},
           CountEnclosingAxes{tissue, axis, counts});
  }
  return fill_holes(largest_component(threshold(counts, 2)));
}

HeadLayers find_head_layers(const Shells& shells, const Radii& brain, const Image<float>& scan) {
  constexpr float least_gap_mm = 1.5F;
  const Radii edge =
      shells.without_spikes(shells.outermost_crossing(convert<float>(solid_head(scan, skin_level)), 0.5F), 3, 1);
  HeadLayers layers;
  layers.inner_skull = shells.offset(shells.smoothed(brain.clone(), 8), 2, brain, 1);
  layers.outer_skull = shells.offset(shells.without_spikes(edge.clone(), 0, 6), -3, layers.inner_skull, least_gap_mm);
  layers.skin = shells.offset(edge, 0, layers.outer_skull, least_gap_mm);
  return layers;
}

Image<u8> classify_head(const Shells& shells, const HeadLayers& layers, const Mask& brain, const Image<float>& scan) {
  const auto inside = [&](const Radii& radii) { return shells.enclosed(radii, scan.geometry); };
  Image<u8> classes(scan.device(), scan.geometry);
  launch(scan.device(), scan.count(),
         ClassifyHeadTissue{scan, brain, inside(layers.inner_skull), inside(layers.outer_skull), inside(layers.skin),
                            white_level, classes});
  return classes;
}

}  // namespace gyrus
