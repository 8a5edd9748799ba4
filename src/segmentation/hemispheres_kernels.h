#pragma once

#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

struct ClassifyCerebralParts {
  View<const i32> labels;
  View<u8> parts;
  GYRUS_HD void operator()(int i) const { parts[i] = static_cast<u8>(part_of(labels[i])); }
};
GYRUS_KERNEL(ClassifyCerebralParts);

/// Rough labels are trusted for what is far from the cortex; near it, intensity decides. Fine ones decide there too.
struct EditWhiteWithLabels {
  View<const u8> parts;
  View<const float> brain, to_white, to_cortex, to_deep, to_outside;
  float border, contrast;
  LabelDetail detail;
  View<u8> white;

  GYRUS_HD void operator()(int i) const {
    const auto part = static_cast<CerebralPart>(parts[i]);
    if (is_enclosed(part, i)) {
      if (white[i] == 0 || part != CerebralPart::white) white[i] = filled_from_labels;
    } else if (is_stray(part, i)) {
      white[i] = 0;
    } else if (detail == LabelDetail::fine) {
      follow_labels(part, i);
    }
  }

  GYRUS_HD void follow_labels(CerebralPart part, int i) const {
    if (part == CerebralPart::lesion) {
      white[i] = filled_from_labels;
    } else if (part == CerebralPart::white) {
      if (white[i] == 0) white[i] = static_cast<u8>(std::clamp(brain[i], float{least_white_value}, 249.F));
    } else if (part != CerebralPart::callosum) {
      white[i] = 0;
    }
  }

  GYRUS_HD bool is_enclosed(CerebralPart part, int i) const {
    switch (part) {
      case CerebralPart::ventricle:
      case CerebralPart::nucleus:
        return true;
      case CerebralPart::putamen:
      case CerebralPart::lesion:
        return to_cortex[i] > 1.1F;
      case CerebralPart::callosum:
        return white[i] == 0 && (to_deep[i] < 1.5F || brain[i] > border);
      case CerebralPart::white:
        return to_outside[i] > 2.5F || (to_deep[i] < 2.5F && to_cortex[i] > 1.1F && to_outside[i] > 1.1F) ||
               (to_deep[i] < 1.5F && to_cortex[i] > 1.5F);
      default:
        return false;
    }
  }

  GYRUS_HD bool is_stray(CerebralPart part, int i) const {
    switch (part) {
      case CerebralPart::hindbrain:
      case CerebralPart::midline:
        return true;
      case CerebralPart::limbic:
      case CerebralPart::none:
        return to_white[i] > 1.1F || (part == CerebralPart::limbic && to_deep[i] < 2.5F);
      case CerebralPart::cortex:
        return to_white[i] > 3.5F || (to_white[i] > 1.5F && static_cast<float>(white[i]) < border + 0.2F * contrast);
      default:
        return false;
    }
  }
};
GYRUS_KERNEL(EditWhiteWithLabels);

/// White matter parts the hippocampus and the temporal horn from the cortex beside and below them, but is often too
/// thin to show. Without it the parahippocampal gyrus comes loose. At the medial edge the two do run into each other.
struct LineHippocampus {
  Grid<const i32> labels;
  /// One millimetre, in voxels.
  Vec3 rightward, upward;
  /// What is brighter needs no help.
  float border;
  Grid<u8> white;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const CerebralPart part = part_of(labels(x, y, z));
    if (part > CerebralPart::cortex || static_cast<float>(white(x, y, z)) > border) return;
    int side = 0;
    bool beside_lined = false, beside_horn = false;
    for (int k = 0; k < 6; ++k) {
      const int beside = labels.at_or(Int3{x, y, z} + face_step(k));
      side = part_of(beside) == CerebralPart::limbic ? side_of(beside) : side;
      beside_lined = beside_lined || is_lined(beside);
      beside_horn = beside_horn || beside == 5 || beside == 44;
    }
    if (side == 0) return;
    const Vec3 here = voxel_centre(x, y, z);
    const Vec3 medial = rightward * static_cast<float>(-side);
    const bool may_be_wall = part == CerebralPart::none ? beside_horn : beside_lined;
    if ((may_be_wall && (part == CerebralPart::white || is_lateral(here, medial))) ||
        is_under_and_short_of_gyrus(here, medial))
      white(x, y, z) = filled_from_labels;
  }

  /// Of the hippocampus's bulk, and not just of a wisp of it.
  GYRUS_HD bool is_lateral(Vec3 here, Vec3 medial) const {
    int inward = 0;
    for (int k = 1; k <= 5; ++k) inward += is_lined(labels.nearest(here + medial * static_cast<float>(k))) ? 1 : 0;
    return inward >= 3 || is_lined(labels.nearest(here + medial * 5 + upward)) ||
           is_lined(labels.nearest(here + medial * 5 + upward * 2));
  }

  /// Whether the hippocampus or the amygdala lies above, and the parahippocampal gyrus's white matter further in.
  GYRUS_HD bool is_under_and_short_of_gyrus(Vec3 here, Vec3 medial) const {
    constexpr int widest_gap_mm = 10, most_drop_mm = 4;
    const auto part_at = [&](Vec3 p) { return part_of(labels.nearest(p)); };
    if (part_at(here + upward) != CerebralPart::limbic && part_at(here + upward * 2) != CerebralPart::limbic)
      return false;
    for (int across = 1; across <= widest_gap_mm; ++across) {
      for (int down = -1; down <= across && down <= most_drop_mm; ++down) {
        if (part_at(here + medial * static_cast<float>(across) - upward * static_cast<float>(down)) ==
            CerebralPart::white)
          return true;
      }
    }
    return false;
  }

  GYRUS_HD static bool is_lined(int label) { return label == 17 || label == 53 || label == 5 || label == 44; }
};
GYRUS_KERNEL(LineHippocampus);

struct CopyHandEdits {
  View<const u8> edited;
  View<u8> white;
  GYRUS_HD void operator()(int i) const {
    if (edited[i] == erased_by_hand || edited[i] == filled_by_hand) white[i] = edited[i];
  }
};
GYRUS_KERNEL(CopyHandEdits);

struct SidesOfLabels {
  View<const i32> labels;
  View<float> sides;
  GYRUS_HD void operator()(int i) const { sides[i] = static_cast<float>(side_of(labels[i])); }
};
GYRUS_KERNEL(SidesOfLabels);

/// A voxel takes the side of its label, or else that of the labels around it.
struct SplitHemispheres {
  View<const u8> white;
  View<const i32> labels;
  View<const float> nearby_side;
  View<u8> left, right;
  GYRUS_HD void operator()(int i) const {
    const bool wanted =
        white[i] == filled_by_hand || (white[i] >= least_white_value && part_of(labels[i]) != CerebralPart::hindbrain);
    const int own = side_of(labels[i]);
    const float side = own != 0 ? static_cast<float>(own) : nearby_side[i];
    left[i] = wanted && side < 0 ? 1 : 0;
    right[i] = wanted && side > 0 ? 1 : 0;
  }
};
GYRUS_KERNEL(SplitHemispheres);

struct PaintHemispheres {
  View<const u8> left, right;
  u8 left_value, right_value;
  View<u8> filled;
  GYRUS_HD void operator()(int i) const { filled[i] = left[i] != 0 ? left_value : (right[i] != 0 ? right_value : 0); }
};
GYRUS_KERNEL(PaintHemispheres);

/// In each block of 2 x 2 x 2 where object or background touches itself by only an edge or a corner, adds the
/// brightest voxel that is part of the fault. Blocks of one parity do not overlap.
struct BridgeThinContacts {
  Grid<u8> object;
  Grid<const float> intensity;
  Grid<const u8> allowed;
  Int3 parity;
  View<i32> added;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Int3 low = Int3{x, y, z} * 2 + parity;
    if (!object.contains(low + Int3{1, 1, 1})) return;
    unsigned pattern = 0;
    for (int k = 0; k < 8; ++k) pattern |= static_cast<unsigned>(object(low + offset(k))) << k;
    if (pattern == 0 || pattern == 255) return;
    const unsigned choices = faulty_voxels(pattern) & ~pattern;
    int best = -1;
    for (int k = 0; k < 8; ++k) {
      if ((choices >> k & 1U) == 0 || allowed(low + offset(k)) == 0) continue;
      if (best < 0 || intensity(low + offset(k)) > intensity(low + offset(best))) best = k;
    }
    if (best < 0) return;
    object(low + offset(best)) = 1;
    atomic_add(added[0], 1);
  }

  GYRUS_HD static Int3 offset(int k) { return {k % 2, k / 2 % 2, k / 4}; }

  GYRUS_HD static unsigned faulty_voxels(unsigned pattern) {
    for (unsigned k = 0; k < 4; ++k) {
      const unsigned opposite = 1U << k | 1U << (7 - k);
      if (pattern == opposite || pattern == (255U ^ opposite)) return 255;
    }
    const std::array<unsigned, 6> sides{0x0F, 0xF0, 0x33, 0xCC, 0x55, 0xAA};
    for (const unsigned side : sides) {
      if ((pattern & side) == (0x69U & side) || (pattern & side) == (0x96U & side)) return side;
    }
    return 0;
  }
};
GYRUS_KERNEL(BridgeThinContacts);

struct PaintAddedVoxels {
  View<const u8> before, after;
  i32 value;
  View<i32> volume;
  GYRUS_HD void operator()(int i) const {
    if (after[i] != before[i]) volume[i] = value;
  }
};
GYRUS_KERNEL(PaintAddedVoxels);

}  // namespace gyrus
