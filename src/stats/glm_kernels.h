#pragma once

#include <limits>

#include "stats/distributions.h"
#include "stats/lanes.h"

namespace gyrus {

/// Replaces the lower triangle of a symmetric matrix by its Cholesky factor. False if it is singular.
GYRUS_HD inline bool factor_symmetric(double* matrix, int size) {
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column <= row; ++column) {
      double& entry = matrix[row * size + column];
      double rest = entry;
      for (int k = 0; k < column; ++k) rest -= matrix[row * size + k] * matrix[column * size + k];
      if (column == row && !(rest > 1e-13 * entry)) return false;
      entry = column == row ? std::sqrt(rest) : rest / matrix[column * size + column];
    }
  }
  return true;
}

GYRUS_HD inline void solve_factored(const double* factor, int size, double* values) {
  for (int row = 0; row < size; ++row) {
    for (int k = 0; k < row; ++k) values[row] -= factor[row * size + k] * values[k];
    values[row] /= factor[row * size + row];
  }
  for (int row = size - 1; row >= 0; --row) {
    for (int k = row + 1; k < size; ++k) values[row] -= factor[k * size + row] * values[k];
    values[row] /= factor[row * size + row];
  }
}

GYRUS_HD inline double dot_product(const double* a, const double* b, int size) {
  double total = 0;
  for (int k = 0; k < size; ++k) total += a[k] * b[k];
  return total;
}

/// The design of each point, and working room for the points from `first_point` on.
struct LocalDesigns {
  View<const double> basis;
  View<const MapsIn> regressors;
  MapsIn weights, weight_remainders;
  int points, subjects, columns;
  int first_point, room_size;
  View<double> room;

  /// Otherwise X'X is the identity.
  GYRUS_HD bool varies() const { return weights || !regressors.empty(); }
  GYRUS_HD double weight(int point, int subject) const {
    if (!weights) return 1;
    return double{weights(point, subject)} + (weight_remainders ? weight_remainders(point, subject) : 0);
  }
  GYRUS_HD double operator()(int point, int subject, int column) const {
    const int regressor = column - (columns - regressors.size());
    return weight(point, subject) *
           (regressor < 0 ? basis[i64{column} * subjects + subject] : regressors[regressor](point, subject));
  }
  GYRUS_HD double fitted(int point, int subject, const double* by) const {
    double total = 0;
    for (int column = 0; column < columns; ++column) total += (*this)(point, subject, column) * by[column];
    return total;
  }

  GYRUS_HD int factor_size() const { return varies() ? columns * columns : 0; }
  GYRUS_HD double* coefficients(int point) const { return &room[i64{point - first_point} * room_size]; }
  GYRUS_HD double* factor(int point) const { return coefficients(point) + columns; }
  GYRUS_HD double* spare(int point) const { return factor(point) + factor_size(); }
};

/// Turns the data into residuals. A variance of zero marks a point that could not be fitted.
struct FitPoints {
  LocalDesigns design;
  View<const double> to_coefficients;
  MapsOut data;
  View<float> beta, variance;

  GYRUS_HD bool solve(int point) const {
    double* coefficients = design.coefficients(point);
    for (int column = 0; column < design.columns; ++column) {
      double total = 0;
      for (int i = 0; i < design.subjects; ++i)
        total += design(point, i, column) * design.weight(point, i) * data(point, i);
      coefficients[column] = total;
      for (int other = 0; other <= column && design.varies(); ++other) {
        total = 0;
        for (int i = 0; i < design.subjects; ++i) total += design(point, i, column) * design(point, i, other);
        design.factor(point)[column * design.columns + other] = total;
      }
    }
    if (!design.varies()) return true;
    if (!factor_symmetric(design.factor(point), design.columns)) return false;
    solve_factored(design.factor(point), design.columns, coefficients);
    return true;
  }

  GYRUS_HD void operator()(int index) const {
    const int point = design.first_point + index;
    const bool solved = solve(point);
    const double* coefficients = design.coefficients(point);
    double squares = 0;
    double residual_squares = 0;
    for (int i = 0; i < design.subjects && solved; ++i) {
      const double value = design.weight(point, i) * data(point, i);
      const double residual = value - design.fitted(point, i, coefficients);
      squares += value * value;
      residual_squares += residual * residual;
      data(point, i) = static_cast<float>(residual);
    }
    // What a perfect fit leaves is rounding error, and must not pass for a tiny variance.
    const bool has_residuals = residual_squares > 1e-24 * squares;
    for (int i = 0; i < design.subjects && !has_residuals; ++i) data(point, i) = 0;
    const auto estimate = static_cast<float>(has_residuals ? residual_squares / (design.subjects - design.columns) : 0);
    variance[point] = solved ? std::max(estimate, std::numeric_limits<float>::min()) : 0;
    for (int column = 0; column < design.columns; ++column) {
      const double value = dot_product(&to_coefficients[column * design.columns], coefficients, design.columns);
      beta[i64{column} * design.points + point] = solved ? static_cast<float>(value) : 0;
    }
  }
};
GYRUS_KERNEL(FitPoints);

/// Leaves gamma, the variance of its first row, and gamma' inverse(covariance) gamma, for a unit residual variance.
struct ApplyContrast {
  LocalDesigns design;
  View<const double> weights, null_values;
  int rows;
  MapsIn subject_variances;
  View<const float> residual_variance;
  /// If given, the effect is added back to them.
  MapsOut residuals;
  View<float> gamma, gamma_variance, quadratic_form;

  static int room_needed(int rows, int columns) { return rows * (columns + rows + 2); }

  /// `influence` is inverse(X'X) C', row by row.
  GYRUS_HD double covariance_of(int point, const double* influence, int a, int b) const {
    const int columns = design.columns;
    if (!subject_variances) return dot_product(&weights[a * columns], influence + b * columns, columns);
    double total = 0;
    for (int i = 0; i < design.subjects; ++i) {
      total += design.fitted(point, i, influence + a * columns) * design.fitted(point, i, influence + b * columns) *
               square(design.weight(point, i)) * subject_variances(point, i);
    }
    return total;
  }

  GYRUS_HD void operator()(int index) const {
    const int point = design.first_point + index;
    if (residual_variance[point] == 0) return;
    const int columns = design.columns;
    double* influence = design.spare(point);
    double* covariance = influence + rows * columns;
    double* effect = covariance + rows * rows;
    double* scaled = effect + rows;
    for (int row = 0; row < rows; ++row) {
      for (int k = 0; k < columns; ++k) influence[row * columns + k] = weights[row * columns + k];
      if (design.varies()) solve_factored(design.factor(point), columns, influence + row * columns);
      for (int other = 0; other <= row; ++other)
        covariance[row * rows + other] = covariance_of(point, influence, row, other);
      scaled[row] = effect[row] =
          dot_product(&weights[row * columns], design.coefficients(point), columns) - null_values[row];
      gamma[i64{row} * design.points + point] = static_cast<float>(effect[row]);
    }
    gamma_variance[point] = static_cast<float>(covariance[0]);
    if (!factor_symmetric(covariance, rows)) return;
    solve_factored(covariance, rows, scaled);
    quadratic_form[point] = static_cast<float>(dot_product(effect, scaled, rows));
    for (int i = 0; residuals && i < design.subjects; ++i) {
      double value = residuals(point, i);
      for (int row = 0; row < rows; ++row) value += design.fitted(point, i, influence + row * columns) * scaled[row];
      residuals(point, i) = static_cast<float>(value);
    }
  }
};
GYRUS_KERNEL(ApplyContrast);

/// Turns quadratic forms into t or F. A fixed-effects test has no residual variance.
struct FinishStatistic {
  View<const float> gamma, residual_variance;
  int rows;
  View<float> gamma_variance, values;
  GYRUS_HD void operator()(int point) const {
    double f = values[point];
    if (!residual_variance.empty()) {
      const double variance = residual_variance[point];
      gamma_variance[point] *= static_cast<float>(variance);
      f = variance > std::numeric_limits<float>::min() ? f / (rows * variance) : 0;
    }
    values[point] = static_cast<float>(rows == 1 ? std::copysign(std::sqrt(f), double{gamma[point]}) : f);
  }
};
GYRUS_KERNEL(FinishStatistic);

struct FindSignificance {
  View<const float> values;
  FDistribution distribution;
  View<float> sig, z;
  GYRUS_HD void operator()(int point) const {
    const double value = values[point];
    const double log_p = distribution.log_tail(distribution.numerator == 1 ? value * value : value);
    sig[point] = static_cast<float>(std::copysign(log_p / ln_10, value));
    z[point] = static_cast<float>(std::copysign(normal_deviate(log_p), value));
  }
};
GYRUS_KERNEL(FindSignificance);

}  // namespace gyrus
