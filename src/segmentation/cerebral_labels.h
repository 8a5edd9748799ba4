// What the segmentation's labels and the values of wm.mgz mean for the cortical surfaces.
#pragma once

#include "compute/math.h"

namespace gyrus {

/// In wm.mgz, white matter has its intensity or one of these. Anything below the least is not white matter.
inline constexpr int erased_by_hand = 1;
inline constexpr int least_white_value = 5;
inline constexpr int filled_from_labels = 250;
inline constexpr int filled_by_hand = 255;

/// In filled.mgz.
inline constexpr int left_fill_value = 255;
inline constexpr int right_fill_value = 127;

/// An atlas's labels may be a few voxels off at the cortex. The network's follow it to within one, also where the
/// intensities alone cannot: along thin strands, through lesions, and under the dura.
enum class LabelDetail : u8 { rough, fine };

enum class CerebralPart : u8 {
  none,
  white,
  cortex,
  lesion,
  callosum,
  /// The lateral ventricle and the deep grey matter, which the white surface encloses.
  ventricle,
  nucleus,
  putamen,
  /// Hippocampus, amygdala and temporal horn, which it leaves out.
  limbic,
  /// The third ventricle and the like.
  midline,
  /// Cerebellum and brain stem.
  hindbrain
};

GYRUS_HD inline CerebralPart part_of(int label) {
  // clang-format off
  switch (label) {
    case 2: case 41: return CerebralPart::white;
    case 3: case 42: return CerebralPart::cortex;
    case 25: case 57: case 77: case 78: case 79: case 30: case 62: return CerebralPart::lesion;
    case 251: case 252: case 253: case 254: case 255: case 192: return CerebralPart::callosum;
    case 4: case 43: case 31: case 63: return CerebralPart::ventricle;
    case 9: case 48: case 10: case 49: case 11: case 50: case 13: case 52: case 26: case 58: case 28: case 60:
      return CerebralPart::nucleus;
    case 12: case 51: return CerebralPart::putamen;
    case 17: case 53: case 18: case 54: case 5: case 44: return CerebralPart::limbic;
    case 14: case 72: case 85: return CerebralPart::midline;
    case 6: case 45: case 7: case 46: case 8: case 47: case 15: case 16: return CerebralPart::hindbrain;
    default: return label >= 1000 && label < 3000 ? CerebralPart::cortex : CerebralPart::none;
  }
  // clang-format on
}

/// -1 for a label of the left cerebral hemisphere, 1 for the right, and 0 for any other.
GYRUS_HD inline int side_of(int label) {
  const CerebralPart part = part_of(label);
  if (part == CerebralPart::none || part == CerebralPart::callosum || part == CerebralPart::midline ||
      part == CerebralPart::hindbrain || label == 77)
    return 0;
  return label < 40 || label == 78 || (label >= 1000 && label < 2000) ? -1 : 1;
}

}  // namespace gyrus
