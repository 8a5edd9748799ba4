#pragma once

#include <span>
#include <vector>

#include "compute/math.h"

namespace gyrus {

/// x with A x = b, for a small symmetric, positive semi-definite A, given whole and row by row.
std::vector<double> solve_symmetric(std::span<const double> matrix, std::span<const double> right_side);

/// The affine map that best takes points to their partners.
struct AffineFitter {
  /// The summed products of x, y, z and 1: with each other, and with each coordinate of the partners.
  std::array<double, 16> own{};
  std::array<std::array<double, 4>, 3> with_partners{};

  void add(Vec3d from, Vec3d to, double weight);
  Affined solve() const;
};

}  // namespace gyrus
