#pragma once

#include "compute/portable.h"
#include "stats/model.h"

namespace gyrus {

/// Which subjects may stand in for each other under the null hypothesis.
struct Exchangeability {
  /// A number for each subject, from 0; empty for one block.
  std::vector<int> blocks;
  /// Whether blocks move, or change sign, as wholes, instead of subjects within them.
  bool whole_blocks = false;
  /// Instead of permuting.
  bool flips_signs = false;
};

/// For each subject, the row of the design that it gets, or ~row for that row negated.
using Shuffle = std::vector<i32>;

class Shuffles {
 public:
  Shuffles(int subjects, const Exchangeability& exchange);

  Shuffle draw(u64 seed, int repetition) const;

  /// Every shuffle once, the unshuffled among them. Throws if there are more than `most`.
  /// Shuffles that differ only in equal rows of `design` count as one, and may then name a row twice.
  std::vector<Shuffle> enumerate(const Matrix& design, int most) const;

 private:
  /// Each unit gets the rows of `source[unit]`, which is ~unit for a negated one.
  Shuffle expanded(const std::vector<int>& source) const;

  int subjects_;
  bool flips_signs_;
  /// The subjects that move together, and the units that may change places.
  std::vector<std::vector<int>> units_, pools_;
};

}  // namespace gyrus
