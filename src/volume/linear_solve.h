#pragma once

#include <span>
#include <vector>

namespace gyrus {

/// x with A x = b, for a small symmetric, positive semi-definite A, given whole and row by row.
std::vector<double> solve_symmetric(std::span<const double> matrix, std::span<const double> right_side);

}  // namespace gyrus
