#include "stats/model.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "base/error.h"

namespace gyrus {
namespace {

using Dense = Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Dense dense(const Matrix& matrix) {
  return Eigen::Map<const RowMajor>(matrix.values.data(), matrix.rows, matrix.columns);
}

Matrix plain(const Dense& matrix) {
  Matrix result(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()));
  Eigen::Map<RowMajor>(result.values.data(), result.rows, result.columns) = matrix;
  return result;
}

/// One function for every product, since each form of them costs seconds to compile.
Dense times(const Dense& a, const Dense& b) { return a * b; }

Dense with_unit_columns(Dense matrix) {
  for (auto column : matrix.colwise()) column.stableNormalize();
  return matrix;
}

/// The `count` orthonormal columns that cover most of the matrix's.
Dense orthonormal_span(const Dense& matrix, Eigen::Index count) {
  return Eigen::ColPivHouseholderQR<Dense>(matrix).householderQ() * Dense(Dense::Identity(matrix.rows(), count));
}

struct Dependence {
  double condition;
  /// The unit combination of the columns that comes nearest to zero.
  Eigen::VectorXd combination;
};

Dependence dependence_of(const Dense& columns) {
  const Dense unit = with_unit_columns(columns);
  const Eigen::SelfAdjointEigenSolver<Dense> solved(times(unit.transpose(), unit));
  const double least = solved.eigenvalues()[0];
  return {least > 0 ? solved.eigenvalues().maxCoeff() / least : INFINITY, solved.eigenvectors().col(0)};
}

/// Past this, the least eigenvalue is rounding error.
constexpr double singular_condition = 1e14;

}  // namespace

std::string Model::column_name(int column) const {
  return column < std::ssize(column_names) ? column_names[column] : format("column {}", column + 1);
}

double checked_condition(const Model& model, double limit) {
  const auto [condition, combination] = dependence_of(dense(model.design));
  if (condition <= std::min(limit, singular_condition)) return condition;
  std::vector<std::string> names;
  for (int column = 0; column < combination.size(); ++column) {
    if (std::abs(combination[column]) > 0.01 * combination.cwiseAbs().maxCoeff())
      names.push_back(model.column_name(column));
  }
  if (names.size() == 1)
    throw Error("the design is rank-deficient: {} is zero for every subject; leave it out", names[0]);
  if (condition > singular_condition)
    throw Error("the design is rank-deficient: one of {} follows from the others; leave one out", join(names, ", "));
  throw Error(
      "the design is ill-conditioned ({:.1e}): one of {} nearly follows from the others; leave one out, subtract the "
      "covariates' means, or give --illcond",
      condition, join(names, ", "));
}

void check_contrast(const Contrast& contrast, int columns) {
  const Matrix& weights = contrast.weights;
  if (weights.columns != columns)
    throw Error("the contrast has {} weights in a row, but the design has {} columns", weights.columns, columns);
  if (!contrast.null_values.empty() && std::ssize(contrast.null_values) != weights.rows)
    throw Error("the contrast has {} rows, but {} values to subtract", weights.rows, contrast.null_values.size());
  if (weights.rows > columns || dependence_of(dense(weights).transpose()).condition > 1e10)
    throw Error("the contrast has a row that is zero or follows from its others; leave that out");
}

double efficiency(const Matrix& design, const Matrix& weights) {
  return 1 / dense(OrthonormalDesign(design).rotated(weights)).squaredNorm();
}

OrthonormalDesign::OrthonormalDesign(const Matrix& design, int extra_columns) {
  const Dense columns = dense(design);
  const Dense unit = with_unit_columns(columns);
  const Eigen::ColPivHouseholderQR<Dense> factored(unit);
  const Dense orthonormal = orthonormal_span(unit, design.columns);
  Dense mapping = Dense::Identity(design.columns + extra_columns, design.columns + extra_columns);
  mapping.topLeftCorner(design.columns, design.columns) = Dense(factored.solve(orthonormal));
  for (int column = 0; column < design.columns; ++column) mapping.row(column) /= columns.col(column).stableNorm();
  basis = plain(orthonormal.transpose());
  to_coefficients = plain(mapping);
}

Matrix OrthonormalDesign::rotated(const Matrix& weights) const {
  return plain(times(dense(weights), dense(to_coefficients)));
}

DesignSplit::DesignSplit(const Matrix& design, const Matrix& weights) {
  const OrthonormalDesign orthonormal(design);
  whole_ = orthonormal.basis;
  const Dense effect = with_unit_columns(times(dense(orthonormal.rotated(weights)), dense(whole_)).transpose());
  // One row keeps its sign.
  effect_ = plain((weights.rows == 1 ? effect : orthonormal_span(effect, weights.rows)).transpose());
}

double DesignSplit::effect_within(const Matrix& rows) const {
  return times(dense(effect_), dense(rows).transpose()).squaredNorm() / effect_.rows;
}

bool DesignSplit::is_nuisance(const Matrix& rows) const {
  // Designs and contrasts may have been saved with five decimals.
  constexpr double tolerance = 1e-8;
  const double fitted = times(dense(whole_), dense(rows).transpose()).squaredNorm();
  return rows.rows - fitted < tolerance && effect_within(rows) < tolerance;
}

Matrix DesignSplit::basis_without(const Matrix& left_out) const {
  Dense rest = dense(whole_);
  for (const Dense& taken : {dense(effect_), dense(left_out)}) rest -= times(times(rest, taken.transpose()), taken);
  Matrix rows = plain(orthonormal_span(rest.transpose(), whole_.rows - effect_.rows - left_out.rows).transpose());
  rows.values.insert(rows.values.begin(), effect_.values.begin(), effect_.values.end());
  rows.rows += effect_.rows;
  return rows;
}

}  // namespace gyrus
