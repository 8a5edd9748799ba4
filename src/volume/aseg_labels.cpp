#include "volume/aseg_labels.h"

#include <algorithm>
#include <array>

namespace gyrus::aseg {
namespace {

struct Pair {
  int left, right;
};

constexpr std::array<Pair, 22> pairs{{{1, 40},  {2, 41},  {3, 42},  {4, 43},  {5, 44},  {6, 45},  {7, 46},  {8, 47},
                                      {9, 48},  {10, 49}, {11, 50}, {12, 51}, {13, 52}, {17, 53}, {18, 54}, {25, 57},
                                      {26, 58}, {28, 60}, {30, 62}, {31, 63}, {78, 79}, {81, 82}}};

}  // namespace

int mirrored(int label) {
  for (const Pair pair : pairs) {
    if (label == pair.left) return pair.right;
    if (label == pair.right) return pair.left;
  }
  return label;
}

bool is_left(int label) { return std::ranges::find(pairs, label, &Pair::left) != pairs.end(); }

bool is_hindbrain(int label) {
  const int left = sideless(label);
  return (left >= 6 && left <= 8) || left == 15 || left == brain_stem;
}

bool is_brain(int label) {
  const bool head_tissue = (label >= 118 && label <= 135) || label == 165 || (label >= outer_fluid && label <= 259);
  return label != 0 && !head_tissue;
}

}  // namespace gyrus::aseg
