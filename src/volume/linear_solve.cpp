#include "volume/linear_solve.h"

#include <Eigen/Cholesky>

namespace gyrus {

std::vector<double> solve_symmetric(std::span<const double> matrix, std::span<const double> right_side) {
  const auto size = static_cast<Eigen::Index>(right_side.size());
  const Eigen::LDLT<Eigen::MatrixXd> factors(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), size, size));
  const Eigen::VectorXd solution = factors.solve(Eigen::Map<const Eigen::VectorXd>(right_side.data(), size));
  return {solution.begin(), solution.end()};
}

void AffineFitter::add(Vec3d from, Vec3d to, double weight) {
  const std::array terms{from.x, from.y, from.z, 1.0};
  for (int k = 0; k < 16; ++k) own[k] += weight * terms[k / 4] * terms[k % 4];
  for (int k = 0; k < 12; ++k) with_partners[k / 4][k % 4] += weight * to[k / 4] * terms[k % 4];
}

Affined AffineFitter::solve() const {
  Affined fit;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> row = solve_symmetric(own, with_partners[axis]);
    for (int k = 0; k < 4; ++k) fit.column(k)[axis] = row[k];
  }
  return fit;
}

}  // namespace gyrus
