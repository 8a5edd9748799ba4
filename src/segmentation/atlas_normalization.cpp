#include "segmentation/atlas_normalization.h"

#include "base/error.h"
#include "segmentation/atlas_normalization_kernels.h"
#include "volume/aseg_labels.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

constexpr double block_mm = 4;

bool is_white(int label) {
  const int left = aseg::sideless(label);
  return left == aseg::left_white || left == 7 || left == aseg::brain_stem;
}

struct WhiteCandidates {
  Image<u8> structures;
  Image<float> log_gains, roughness;
};

WhiteCandidates find_candidates(const Image<float>& scan, Int3 origin, const Atlas& atlas, View<const float> levels,
                                const Warp& to_atlas, const AtlasNormalizationSettings& settings) {
  Device& device = scan.device();
  WhiteCandidates found{{device, scan.geometry}, {device, scan.geometry}, {device, scan.geometry}};
  const VoxelMap to_cells = to_atlas.map(Affined::translation(origin.as<double>()), atlas.cell_to_voxel().inverse());
  launch(device, scan.size(),
         FindWhiteCandidates{atlas, levels, scan, to_cells, settings.manual_points_only ? 2 : settings.least_prior,
                             found.structures, found.log_gains, found.roughness});
  std::vector<Int3> points = settings.manual_points;
  for (Int3& point : points) point -= origin;
  const Buffer<Int3> manual(device, points);
  const int white = std::max(atlas.structure_of(aseg::left_white), atlas.structure_of(aseg::right_white));
  launch(device, manual.size(),
         AddManualControlPoints{manual, scan, static_cast<u8>(white), atlas.white_level, found.structures,
                                found.log_gains, found.roughness});
  return found;
}

/// The hindbrain's white matter can lie a fifth from the atlas's level, and a narrowing tolerance would drop it
/// halfway.
std::vector<float> tolerances_in_pass(const Atlas& atlas, int pass) {
  const float cerebral = std::max(0.2F / static_cast<float>(pass + 1), 0.07F);
  std::vector<float> tolerances;
  for (const auto [label, level] : atlas.structures)
    tolerances.push_back(aseg::sideless(label) == aseg::left_white ? cerebral : 0.3F);
  return tolerances;
}

Image<float> looked_up(const Image<u8>& structures, View<const float> table, const Geometry& grid) {
  Image<float> values(structures.device(), structures.geometry);
  launch(structures.device(), values.count(), LookUpByStructure{structures, table, values});
  return resample_nearest(values, grid);
}

}  // namespace

AtlasNormalization normalize_to_atlas(const Image<float>& whole_scan, const Atlas& atlas, const Warp& to_atlas,
                                      const AtlasNormalizationSettings& settings) {
  Device& device = whole_scan.device();
  const Box box = measure_mask(threshold(whole_scan, 1e-20F)).box;
  if (box.empty()) throw Error("the scan is blank, or its mask covers none of it");
  const Image<float> scan = crop(whole_scan, box);
  std::vector<float> white_labels;
  std::vector<float> white_levels;
  for (const auto [label, level] : atlas.structures) {
    white_labels.push_back(static_cast<float>(label));
    white_levels.push_back(is_white(label) ? level : 0);
  }
  const Buffer<float> labels(device, white_labels);
  const Buffer<float> levels(device, white_levels);

  const WhiteCandidates found = find_candidates(scan, box.low, atlas, levels, to_atlas, settings);
  const Histogram roughness = histogram(device, found.roughness, {0, 0.5F}, 1000, found.structures);
  if (roughness.total() == 0) throw Error("no control point falls in the scan; check that the transform belongs to it");
  const float most_roughness = roughness.quantile(settings.kept_share) + roughness.bin_width();
  const Mask even = both(found.structures, threshold(found.roughness, -1, most_roughness));
  const float overall =
      histogram(device, found.log_gains, value_range(device, found.log_gains), 4000, even).quantile(0.5);

  const int block = std::max(1, static_cast<int>(std::lround(block_mm / std::cbrt(scan.geometry.voxel_volume()))));
  Image<float> field(device, scan.geometry.coarsened(block), overall);
  Image<Vec3> totals(device, field.geometry);
  Image<u8> picked(device, scan.geometry);
  AtlasNormalization result{{device, whole_scan.geometry}, {}, {}};
  for (int pass = 0; pass < settings.passes; ++pass) {
    const Buffer<float> tolerances(device, tolerances_in_pass(atlas, pass));
    launch(device, field.size(),
           GatherControlPoints{found.structures, found.log_gains, found.roughness, field, tolerances, block,
                               most_roughness, picked, totals});
    const Image<Vec3> smoothed = gaussian_blur(totals, settings.sigma_mm * (3 + 2 * (settings.passes - 1 - pass)));
    launch(device, field.count(), UpdateGainField{smoothed, 0.002F * static_cast<float>(block * block * block), field});
    if (settings.keep_control_points) {
      result.control_labels.push_back(looked_up(picked, labels, whole_scan.geometry));
      result.control_levels.push_back(looked_up(picked, levels, whole_scan.geometry));
    }
  }
  launch(
      device, whole_scan.size(),
      ApplyGainField{whole_scan, field, whole_scan.geometry.voxel_to_voxel(field.geometry).as<float>(), result.image});
  return result;
}

}  // namespace gyrus
