#include "registration/normal_equations.h"

#include "volume/linear_solve.h"

namespace gyrus {
namespace {

using Direction = std::vector<double>;

/// The directions in the space of terms along which the fit may move.
std::vector<Direction> free_directions(Motion freedom, int other_terms) {
  const int terms = 12 + other_terms;
  std::vector<Direction> directions;
  for (int k = freedom == Motion::affine ? 0 : 9; k < terms; ++k) directions.emplace_back(terms)[k] = 1;
  if (freedom == Motion::rigid || freedom == Motion::similarity) {
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3;
      Direction& turn = directions.emplace_back(terms);
      turn[3 * a + b] = 1;
      turn[3 * b + a] = -1;
    }
  }
  if (freedom == Motion::similarity) {
    Direction& growth = directions.emplace_back(terms);
    growth[0] = growth[4] = growth[8] = 1;
  }
  return directions;
}

}  // namespace

MotionFit solve_for_motion(const std::vector<double>& products, Motion freedom, int other_terms) {
  const int terms = 12 + other_terms;
  const int last = static_cast<int>(std::sqrt(2.0 * static_cast<double>(products.size()))) - 1;
  const auto product = [&](int i, int j) { return products[product_count(std::max(i, j)) + std::min(i, j)]; };
  const auto directions = free_directions(freedom, other_terms);
  const size_t count = directions.size();
  std::vector<double> matrix(count * count);
  std::vector<double> right_side(count);
  for (size_t a = 0; a < count; ++a) {
    for (int i = 0; i < terms; ++i) {
      if (directions[a][i] == 0) continue;
      right_side[a] += directions[a][i] * product(i, last);
      for (size_t b = 0; b < count; ++b) {
        for (int j = 0; j < terms; ++j) matrix[a * count + b] += directions[a][i] * product(i, j) * directions[b][j];
      }
    }
  }
  const auto amounts = solve_symmetric(matrix, right_side);
  std::vector<double> solution(terms);
  for (size_t a = 0; a < count; ++a) {
    for (int i = 0; i < terms; ++i) solution[i] += amounts[a] * directions[a][i];
  }
  MotionFit fit{{}, {solution.begin() + 12, solution.end()}};
  for (int k = 0; k < 12; ++k) fit.motion.column(k / 3)[k % 3] = solution[k];
  return fit;
}

Affined exponential(const Affined& motion, double factor) {
  // Horner's form of the series; the motion's fourth row is zero, not (0, 0, 0, 1).
  Affined result;
  for (int order = 16; order > 0; --order) {
    const Affined product = motion * result;
    for (int k = 0; k < 4; ++k) result.column(k) = Affined{}.column(k) + product.column(k) * (factor / order);
  }
  return result;
}

double rms_distance(const Affined& a, const Affined& b, Vec3d centre, double radius) {
  double squares = 0;
  for (int k = 0; k < 3; ++k) squares += square(length(a.column(k) - b.column(k)));
  return std::sqrt(squares * radius * radius / 5 + square(length(a(centre) - b(centre))));
}

}  // namespace gyrus
