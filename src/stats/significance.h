// A "sig" value is -log10 p, two-sided and with the effect's sign where there is one.
#pragma once

#include <span>
#include <vector>

#include "compute/portable.h"

namespace gyrus {

/// FreeSurfer's abs, pos and neg, with its numbers for them.
enum class Tail : signed char { negative = -1, both = 0, positive = 1 };

/// How far a value lies in the tested direction.
GYRUS_HD inline float height_of(float value, Tail tail) {
  return tail == Tail::negative || (tail == Tail::both && value < 0) ? -value : value;
}

/// The two-sided sig that stands for a threshold on the tested tail or tails.
double two_sided_threshold(double threshold, Tail tail);

/// What a map holds: t for a contrast of one row, F for several, and z where there are no degrees of freedom.
struct Statistic {
  int rows = 1;
  double dof = 0;

  double sig(double value) const;
  /// The positive value that has this sig.
  double at_sig(double sig) const;
};

/// The sig of each point's q (Benjamini and Hochberg), among the points of a mask. An empty mask means all.
std::vector<float> fdr_adjusted(std::span<const float> sig, const std::vector<u8>& mask, Tail tail);

/// The least height of sig that passes at this false discovery rate; infinite if none does.
double fdr_threshold(std::span<const float> sig, const std::vector<u8>& mask, Tail tail, double rate);

}  // namespace gyrus
