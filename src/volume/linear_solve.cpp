#include "volume/linear_solve.h"

#include <Eigen/Cholesky>

namespace gyrus {

std::vector<double> solve_symmetric(std::span<const double> matrix, std::span<const double> right_side) {
  const auto size = static_cast<Eigen::Index>(right_side.size());
  const Eigen::LDLT<Eigen::MatrixXd> factors(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), size, size));
  const Eigen::VectorXd solution = factors.solve(Eigen::Map<const Eigen::VectorXd>(right_side.data(), size));
  return {solution.begin(), solution.end()};
}

}  // namespace gyrus
