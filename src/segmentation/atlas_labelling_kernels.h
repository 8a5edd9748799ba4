#pragma once

#include "registration/atlas_cells.h"
#include "volume/aseg_labels.h"
#include "volume/voxel_map.h"

namespace gyrus {

/// A voxel's best structures, best first, with their log-probabilities relative to the best.
struct Candidates {
  static constexpr int most = 4;
  static constexpr float none = -1e9F;
  std::array<u8, most> structure;
  std::array<float, most> score;
};

/// What the labelling needs to know of a structure.
struct StructureRole {
  i32 shown_label = 0;
  /// For cerebral white matter: its side's hypointensity, or 0.
  u8 lesion = 0;
  /// For cerebral white matter and hypointensities: their side's lateral ventricle, or 0.
  u8 ventricle = 0;
  /// For a hypointensity: its side's cortex, or 0.
  u8 cortex = 0;
  bool is_cortex = false, is_ventricle = false;
  /// Compact structures have one piece; their stray islands go to the runner-up.
  bool compact = false;
  /// The thalamus and the pallidum fade into the white matter, so their prior says as much as the scan.
  bool is_faint_edged = false;
  /// For a voxel at which the atlas does not expect it.
  float mean = 0, deviation = 1;
  /// What a second opinion that does not know this structure calls it.
  u8 stands_in_for = 0;
};

/// The structures of the eight cells around a point, with interpolated priors and Gaussians.
struct Mixture {
  static constexpr int most = 14;
  std::array<AtlasEntry, most> entries;
  int count = 0;

  GYRUS_HD void add(const AtlasEntry& entry, float weight) {
    int at = 0;
    while (at < count && entries[at].structure != entry.structure) ++at;
    if (at == most) return;
    if (at == count) entries[count++] = {0, 0, 0, entry.structure};
    const float share = weight * entry.prior;
    entries[at].prior += share;
    entries[at].mean += share * entry.mean;
    entries[at].deviation += share * entry.deviation;
  }

  GYRUS_HD void add_around(const AtlasCells& atlas, Vec3 p) {
    const Int3 low = floor_to_int(p);
    const Vec3 t = p - low.as<float>();
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 step{corner % 2, corner / 2 % 2, corner / 4};
      const float weight =
          (step.x != 0 ? t.x : 1 - t.x) * (step.y != 0 ? t.y : 1 - t.y) * (step.z != 0 ? t.z : 1 - t.z);
      const auto cell = atlas.at(low + step);
      for (int k = 0; k < cell.size(); ++k) add(cell[k], weight + 1e-6F);
    }
  }
};

struct RankStructures {
  AtlasCells atlas;
  View<const Appearance> appearances;
  View<const StructureRole> roles;
  Grid<const float> scan;
  VoxelMap to_cells;
  /// The least prior of a lesion in deep white matter.
  float lesion_prior;
  float outlier_density;
  /// Empty without a second opinion. Structure 0 stands for all that is not brain.
  Grid<const u8> suggested;
  Grid<const float> confidence;
  float opinion_weight;
  Grid<Candidates> candidates;
  Grid<u8> chosen;
  Grid<i32> by_atlas_alone;

  GYRUS_HD void allow(Mixture& mixture, int structure, float prior) const {
    mixture.add({prior, roles[structure].mean, roles[structure].deviation, structure}, 1);
  }

  GYRUS_HD static void insert(Candidates& best, int structure, float score) {
    auto carried = static_cast<u8>(structure);
    for (int rank = 0; rank < Candidates::most; ++rank) {
      if (score <= best.score[rank]) continue;
      const float displaced_score = best.score[rank];
      const u8 displaced = best.structure[rank];
      best.score[rank] = score;
      best.structure[rank] = carried;
      score = displaced_score;
      carried = displaced;
    }
  }

  GYRUS_HD Candidates rank(Int3 voxel, float value) const {
    Mixture mixture;
    mixture.add_around(atlas, to_cells(voxel.as<float>()));
    const int suggestion = suggested.empty() ? -1 : suggested(voxel);
    float odds = 1;
    float faint_edged_odds = 1;
    if (suggestion >= 0) {
      const float sure = std::clamp(confidence(voxel), 0.5F, 0.998F);
      odds = std::pow(sure / (1 - sure), opinion_weight);
      // Against such a structure, only the root of the opinion's odds counts.
      if (roles[suggestion].ventricle != 0 || roles[suggestion].compact)
        faint_edged_odds = odds * std::sqrt((1 - sure) / sure);
      allow(mixture, suggestion, 0.02F);
    }
    for (int k = mixture.count - 1; k >= 0; --k) {
      const AtlasEntry& entry = mixture.entries[k];
      if (roles[entry.structure].lesion != 0)
        allow(mixture, roles[entry.structure].lesion, lesion_prior * square(square(square(entry.prior))));
    }
    Candidates best{};
    float best_alone = 0;
    for (int k = 0; k < mixture.count; ++k) {
      AtlasEntry entry = mixture.entries[k];
      if (entry.prior < 1e-4F) continue;
      entry.mean /= entry.prior;
      entry.deviation /= entry.prior;
      const Appearance look = appearances[entry.structure];
      const bool agrees = entry.structure == suggestion || roles[entry.structure].stands_in_for == suggestion;
      const float density = intensity_density(value, look.mean(entry), look.deviation(entry)) + outlier_density;
      insert(best, entry.structure,
             entry.prior * density * (agrees ? odds : (roles[entry.structure].is_faint_edged ? faint_edged_odds : 1)));
      if (entry.prior * density > best_alone) by_atlas_alone(voxel) = roles[entry.structure].shown_label;
      best_alone = std::max(best_alone, entry.prior * density);
    }
    return best;
  }

  GYRUS_HD void operator()(int x, int y, int z) const {
    const float value = scan(x, y, z);
    by_atlas_alone(x, y, z) = 0;
    Candidates best = value > 0 ? rank({x, y, z}, value) : Candidates{};
    // Fluid can be as dark as what the mask has taken away.
    if (value <= 0 && !suggested.empty() && roles[suggested(x, y, z)].is_ventricle)
      best.structure[0] = suggested(x, y, z);
    const float top = best.score[0];
    best.score[0] = 0;
    for (int k = 1; k < Candidates::most; ++k)
      best.score[k] = best.score[k] > 1e-4F * top ? std::log(best.score[k] / top) : Candidates::none;
    candidates(x, y, z) = best;
    chosen(x, y, z) = best.structure[0];
  }
};
GYRUS_KERNEL(RankStructures);

/// For each pair of structures, the sum over cells of the product of their priors, in fixed point.
struct CountSharedCells {
  AtlasCells atlas;
  int structures;
  View<i64> shared;
  /// Every other cell along each axis is enough.
  GYRUS_HD void operator()(int x, int y, int z) const {
    const auto entries = atlas.at({2 * x + z % 2, 2 * y, z});
    for (int a = 0; a < entries.size(); ++a) {
      for (int b = 0; b < a; ++b) {
        atomic_add(shared[entries[a].structure * structures + entries[b].structure],
                   static_cast<i64>(entries[a].prior * entries[b].prior * 65536));
      }
    }
  }
};
GYRUS_KERNEL(CountSharedCells);

/// Iterated conditional modes, on one colour of a chessboard. Counts the voxels that change.
struct AgreeWithNeighbours {
  static constexpr int sums = 1;
  Grid<const Candidates> candidates;
  View<const float> pair_costs;
  int structures, colour;
  Grid<u8> chosen;

  GYRUS_HD void operator()(int half_x, int y, int z, Sums<sums>& total) const {
    const Int3 voxel{2 * half_x + (y + z + colour) % 2, y, z};
    if (voxel.x >= chosen.size.x || candidates(voxel).score[1] == Candidates::none) return;
    const Candidates options = candidates(voxel);
    std::array<u8, 6> around{};
    for (int k = 0; k < 6; ++k) around[k] = chosen.at_or(voxel + face_step(k));
    float best_score = Candidates::none;
    u8 best = 0;
    for (int rank = 0; rank < Candidates::most && options.score[rank] > Candidates::none; ++rank) {
      float score = options.score[rank];
      for (int k = 0; k < 6; ++k) score -= pair_costs[options.structure[rank] * structures + around[k]];
      if (score > best_score) {
        best_score = score;
        best = options.structure[rank];
      }
    }
    total[0] += best != chosen(voxel) ? 1 : 0;
    chosen(voxel) = best;
  }
};
GYRUS_KERNEL(AgreeWithNeighbours);

/// A voxel whose structure is less probable than `least` chooses again, weighing each candidate by its count nearby.
struct RevisitUnlikelyVoxels {
  Grid<const Candidates> candidates;
  int reach;
  float least;
  Grid<const u8> before;
  Grid<u8> after;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const u8 own = after(x, y, z) = before(x, y, z);
    const Candidates options = candidates(x, y, z);
    if (options.score[1] == Candidates::none) return;
    float margin = 0;
    for (int rank = 0; rank < Candidates::most; ++rank)
      margin += std::exp(options.score[rank]) * ((options.structure[rank] == own ? 1.F : 0.F) - least);
    if (margin >= 0) return;
    const int side = 2 * reach + 1;
    std::array<float, Candidates::most> counts{};
    for (int k = 0; k < side * side * side; ++k) {
      const u8 other = before.at_or({x - reach + k % side, y - reach + k / side % side, z - reach + k / side / side});
      for (int rank = 0; rank < Candidates::most; ++rank) counts[rank] += other == options.structure[rank] ? 1 : 0;
    }
    float best = 0;
    for (int rank = 0; rank < Candidates::most; ++rank) {
      const float score = counts[rank] * std::exp(options.score[rank]);
      if (score > best) after(x, y, z) = options.structure[rank];
      best = std::max(best, score);
    }
  }
};
GYRUS_KERNEL(RevisitUnlikelyVoxels);

/// Cortex that touches the putamen becomes white matter, since the external capsule lies between them.
struct PartPutamenFromCortex {
  static constexpr int left_putamen = 12, right_putamen = 51;
  Grid<const i32> before;
  Grid<i32> after;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const i32 label = before(x, y, z);
    const bool left = label == aseg::left_cortex;
    bool touches = false;
    for (int k = 0; k < 6 && (left || label == aseg::right_cortex); ++k)
      touches = touches || before.at_or(Int3{x, y, z} + face_step(k)) == (left ? left_putamen : right_putamen);
    after(x, y, z) = touches ? (left ? aseg::left_white : aseg::right_white) : label;
  }
};
GYRUS_KERNEL(PartPutamenFromCortex);

/// Fluid that the priors call white matter or lesion joins the ventricle that it touches. Counts such voxels.
struct GrowVentricles {
  static constexpr int sums = 1;
  Grid<const float> scan;
  View<const StructureRole> roles;
  float fluid_limit;
  Grid<const u8> before;
  Grid<u8> after;

  GYRUS_HD void operator()(int x, int y, int z, Sums<sums>& total) const {
    const u8 ventricle = roles[before(x, y, z)].ventricle;
    bool joins = false;
    if (ventricle != 0 && scan(x, y, z) < fluid_limit) {
      for (int k = 0; k < 6; ++k) joins = joins || before.at_or(Int3{x, y, z} + face_step(k)) == ventricle;
    }
    after(x, y, z) = joins ? ventricle : before(x, y, z);
    total[0] += joins ? 1 : 0;
  }
};
GYRUS_KERNEL(GrowVentricles);

/// The structures whose pieces are judged by their size or their neighbours.
struct KeepJudgedStructures {
  View<const StructureRole> roles;
  View<const u8> chosen;
  View<u8> judged;
  GYRUS_HD void operator()(int i) const {
    const StructureRole& role = roles[chosen[i]];
    judged[i] = role.compact || role.is_cortex || role.cortex != 0 ? chosen[i] : 0;
  }
};
GYRUS_KERNEL(KeepJudgedStructures);

/// Finds each structure's largest piece, and for each lesion how far cortex outweighs the rest of what it touches.
struct MeasurePieces {
  static constexpr int cortex_weight = 5;
  View<const StructureRole> roles;
  Grid<const u8> chosen;
  View<const i32> pieces, sizes;
  int least_sheet;
  View<i32> largest, cortex_contact;

  GYRUS_HD void operator()(int i) const {
    if (pieces[i] < 0) return;
    if (sizes[i] > 0) atomic_max(largest[chosen[i]], sizes[i]);
    const u8 cortex = roles[chosen[i]].cortex;
    if (cortex == 0) return;
    int contact = 0;
    for (int k = 0; k < 6; ++k) {
      const Int3 beside = chosen.position(i) + face_step(k);
      const u8 other = chosen.at_or(beside);
      if (other == cortex && sizes[pieces[chosen.index(beside)]] >= least_sheet) {
        // The bottom of a sulcus is small, so a large piece must lie mostly against the cortex to pass for one.
        contact += 8 * sizes[pieces[i]] < least_sheet ? cortex_weight : 1;
      } else if (other != chosen[i]) {
        --contact;
      }
    }
    atomic_add(cortex_contact[pieces[i]], contact);
  }
};
GYRUS_KERNEL(MeasurePieces);

/// A lesion that hangs on the cortex is the bottom of a sulcus deeper than the atlas's. A speck of cortex that
/// hangs on nothing, where a lesion may be, is one.
struct ShowLabels {
  View<const StructureRole> roles;
  View<const Candidates> candidates;
  View<const u8> chosen;
  View<const i32> pieces, sizes, largest, cortex_contact;
  int least_sheet;
  View<i32> labels;

  GYRUS_HD void operator()(int i) const {
    u8 structure = chosen[i];
    if (roles[structure].cortex != 0) {
      if (cortex_contact[pieces[i]] > 0) structure = roles[structure].cortex;
    } else if (roles[structure].is_cortex && sizes[pieces[i]] < least_sheet) {
      for (int rank = 0; rank < Candidates::most; ++rank) {
        const u8 other = candidates[i].structure[rank];
        if (candidates[i].score[rank] > Candidates::none && roles[other].cortex == chosen[i]) structure = other;
      }
    } else if (roles[structure].compact && 5 * sizes[pieces[i]] < largest[structure]) {
      const int other = candidates[i].structure[0] == structure ? 1 : 0;
      if (candidates[i].score[other] > Candidates::none) structure = candidates[i].structure[other];
    }
    labels[i] = roles[structure].shown_label;
  }
};
GYRUS_KERNEL(ShowLabels);

struct ShowRank {
  View<const StructureRole> roles;
  View<const Candidates> candidates;
  int rank;
  View<float> labels, probabilities;
  GYRUS_HD void operator()(int i) const {
    const Candidates options = candidates[i];
    float total = 0;
    for (const float score : options.score) total += std::exp(score);
    const bool present = options.score[rank] > Candidates::none;
    labels[i] = present ? static_cast<float>(roles[options.structure[rank]].shown_label) : 0;
    probabilities[i] = std::exp(options.score[rank]) / total;
  }
};
GYRUS_KERNEL(ShowRank);

struct LabelsToStructures {
  View<const i32> labels;
  View<const u8> structure_of;
  View<u8> structures;
  GYRUS_HD void operator()(int i) const {
    structures[i] = labels[i] >= 0 && labels[i] < structure_of.size() ? structure_of[labels[i]] : 0;
  }
};
GYRUS_KERNEL(LabelsToStructures);

}  // namespace gyrus
