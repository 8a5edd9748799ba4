#include "segmentation/atlas_labelling.h"

#include "base/error.h"
#include "segmentation/atlas_labelling_kernels.h"
#include "volume/aseg_labels.h"
#include "volume/components.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// Sweeps end once they change fewer than this share of the voxels.
constexpr double settled_share = 2e-4;
/// A smaller piece of cortex is not part of the sheet.
constexpr double least_cortex_mm3 = 3000;
/// The power to which the odds of a second opinion are raised. The network is right more often than the atlas, which
/// only settles its doubts.
constexpr float opinion_weight = 3;

bool is_compact(int label) {
  constexpr std::array nuclei{8, 10, 11, 12, 13, 16, 17, 18, 26, 28};
  return std::ranges::find(nuclei, aseg::sideless(label)) != nuclei.end();
}

std::vector<StructureRole> structure_roles(const Atlas& atlas) {
  const auto index_of = [&](int label) { return static_cast<u8>(std::max(atlas.structure_of(label), 0)); };
  std::vector<StructureRole> roles;
  for (const auto [label, level] : atlas.structures) {
    const int left = aseg::sideless(label);
    const auto on_this_side = [&](int other) { return index_of(label == left ? other : aseg::mirrored(other)); };
    StructureRole role{.shown_label = aseg::is_brain(label) ? label : 0,
                       .is_cortex = left == aseg::left_cortex,
                       .is_ventricle = left == aseg::left_ventricle || left == 5 || left == 14 || left == 15,
                       .compact = is_compact(label),
                       .is_faint_edged = left == 10 || left == 13,
                       .mean = level,
                       .deviation = 0.12F * atlas.white_level};
    if (left == aseg::left_hypointensity) {
      role.shown_label = aseg::hypointensity;
      role.cortex = on_this_side(aseg::left_cortex);
    }
    if (left == 81) role.shown_label = 80;
    if (left == aseg::left_white)
      role.lesion = std::max(on_this_side(aseg::left_hypointensity), index_of(aseg::hypointensity));
    if (left == aseg::left_white || left == aseg::left_hypointensity)
      role.ventricle = on_this_side(aseg::left_ventricle);
    const bool minor = left == 24 || left == 30 || left == 72 || left == 85;
    if (aseg::is_brain(label) && !minor) role.stands_in_for = index_of(left == aseg::left_hypointensity ? left : label);
    roles.push_back(role);
  }
  return roles;
}

/// What it costs for two structures to be neighbours: more if they share no cell of the atlas.
std::vector<float> pair_costs(const Atlas& atlas, float weight) {
  const int count = static_cast<int>(atlas.structures.size());
  Buffer<i64> on_device = filled<i64>(atlas.device(), count * count);
  const Int3 size = atlas.cells.size;
  launch(atlas.device(), Int3{size.x / 2, size.y / 2, size.z}, CountSharedCells{atlas, count, on_device});
  const std::vector<i64> shared = on_device.download();
  std::vector<float> costs(shared.size());
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      const auto cells = static_cast<float>(shared[a * count + b] + shared[b * count + a]) / 65536;
      costs[a * count + b] = a == b ? 0 : weight * 0.8F * (1 + 2 / (1 + 10 * cells));
    }
  }
  return costs;
}

Image<u8> suggested_structures(const Atlas& atlas, const Image<i32>& labels) {
  std::vector<u8> table(std::max(std::ranges::max(atlas.structures, {}, &Structure::label).label, aseg::last_callosum) +
                        1);
  for (size_t k = 0; k < atlas.structures.size(); ++k) table[atlas.structures[k].label] = static_cast<u8>(k);
  if (table[aseg::hypointensity] == 0) table[aseg::hypointensity] = table[aseg::left_hypointensity];
  const Buffer<u8> structure_of(labels.device(), table);
  Image<u8> structures(labels.device(), labels.geometry);
  launch(labels.device(), labels.count(), LabelsToStructures{labels, structure_of, structures});
  return structures;
}

void agree_with_neighbours(const Atlas& atlas, const Image<Candidates>& candidates, const LabellingSettings& settings,
                           Image<u8>& chosen) {
  const Buffer<float> costs(atlas.device(), pair_costs(atlas, settings.neighbour_weight));
  const Int3 half{(chosen.size().x + 1) / 2, chosen.size().y, chosen.size().z};
  for (int sweep = 0; sweep < settings.most_sweeps; ++sweep) {
    double changed = 0;
    for (const int colour : {0, 1}) {
      changed +=
          sum(atlas.device(), half,
              AgreeWithNeighbours{candidates, costs, static_cast<int>(atlas.structures.size()), colour, chosen})[0];
    }
    if (changed <= settled_share * chosen.count()) break;
  }
}

void grow_ventricles(const Image<float>& scan, View<const StructureRole> roles, const IntensityModel& model, int steps,
                     Image<u8>& chosen) {
  const auto lines = model.intensities();
  const auto ventricle =
      std::ranges::find_if(lines, [](auto line) { return aseg::sideless(line.label) == aseg::left_ventricle; });
  if (ventricle == lines.end()) return;
  const float limit = ventricle->peak + 0.2F * (model.white_level() - ventricle->peak);
  Image<u8> grown(scan.device(), chosen.geometry);
  for (int step = 0; step < steps; ++step) {
    if (sum(scan.device(), scan.size(), GrowVentricles{scan, roles, limit, chosen, grown})[0] == 0) return;
    std::swap(chosen, grown);
  }
}

Image<i32> labels_without_islands(const Image<u8>& chosen, const Image<Candidates>& candidates,
                                  View<const StructureRole> roles) {
  Device& device = chosen.device();
  const int least_sheet = static_cast<int>(least_cortex_mm3 / chosen.geometry.voxel_volume());
  Image<u8> judged(device, chosen.geometry);
  launch(device, chosen.count(), KeepJudgedStructures{roles, chosen, judged});
  const Image<i32> pieces = connected_components(judged);
  const Buffer<i32> sizes = component_sizes(pieces);
  Buffer<i32> largest = filled<i32>(device, roles.size());
  Buffer<i32> cortex_contact = filled<i32>(device, chosen.count());
  launch(device, chosen.count(), MeasurePieces{roles, chosen, pieces, sizes, least_sheet, largest, cortex_contact});
  Image<i32> labels(device, chosen.geometry);
  launch(device, chosen.count(),
         ShowLabels{roles, candidates, chosen, pieces, sizes, largest, cortex_contact, least_sheet, labels});
  return labels;
}

}  // namespace

Labelling label_by_atlas(const Image<float>& whole_scan, const Atlas& atlas, const Warp& to_atlas,
                         const IntensityModel& model, const LabellingSettings& settings, const SecondOpinion& opinion,
                         bool with_ranking) {
  Device& device = whole_scan.device();
  const Box box = measure_mask(threshold(whole_scan, 1e-20F)).box;
  if (box.empty()) throw Error("the scan is blank");
  const Image<float> scan = crop(whole_scan, box);
  const Buffer<StructureRole> roles(device, structure_roles(atlas));
  Image<u8> suggested;
  Image<float> confidence;
  if (!opinion.labels.empty()) {
    suggested = suggested_structures(atlas, crop(opinion.labels, box));
    confidence = crop(opinion.confidence, box);
  }

  Image<Candidates> candidates(device, scan.geometry);
  Image<u8> chosen(device, scan.geometry);
  Image<i32> alone(device, scan.geometry);
  launch(device, scan.size(),
         RankStructures{
             .atlas = atlas,
             .appearances = model.appearances(),
             .roles = roles,
             .scan = scan,
             .to_cells = to_atlas.map(Affined::translation(box.low.as<double>()), atlas.cell_to_voxel().inverse()),
             .lesion_prior = settings.seek_lesions ? 0.2F : 0.05F,
             .outlier_density = 1e-4F / model.white_level(),
             .suggested = suggested,
             .confidence = confidence,
             .opinion_weight = opinion_weight,
             .candidates = candidates,
             .chosen = chosen,
             .by_atlas_alone = alone});
  if (settings.neighbour_weight > 0) agree_with_neighbours(atlas, candidates, settings, chosen);
  if (settings.unlikely_below > 0) {
    const Image<u8> before = chosen.clone();
    launch(device, scan.size(),
           RevisitUnlikelyVoxels{candidates, settings.unlikely_window / 2, settings.unlikely_below, before, chosen});
  }
  grow_ventricles(scan, roles, model, settings.big_ventricles ? 30 : 4, chosen);

  Labelling result{resample_nearest(labels_without_islands(chosen, candidates, roles), whole_scan.geometry),
                   {},
                   resample_nearest(alone, whole_scan.geometry)};
  for (int rank = 0; with_ranking && rank < 3; ++rank) {
    Image<float> labels(device, scan.geometry);
    Image<float> probabilities(device, scan.geometry);
    launch(device, scan.count(), ShowRank{roles, candidates, rank, labels, probabilities});
    result.ranking.push_back(resample_nearest(labels, whole_scan.geometry));
    result.ranking.push_back(resample_nearest(probabilities, whole_scan.geometry));
  }
  return result;
}

Image<i32> with_putamen_parted_from_cortex(const Image<i32>& labels) {
  Image<i32> parted(labels.device(), labels.geometry);
  launch(labels.device(), labels.size(), PartPutamenFromCortex{labels, parted});
  return parted;
}

}  // namespace gyrus
