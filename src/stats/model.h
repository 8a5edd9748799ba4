// A general linear model: its design and contrasts, and the linear algebra that all points share.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace gyrus {

/// Row by row.
struct Matrix {
  int rows = 0, columns = 0;
  std::vector<double> values;

  Matrix() = default;
  Matrix(int row_count, int column_count, double value = 0)
      : rows(row_count), columns(column_count), values(static_cast<size_t>(rows) * columns, value) {}

  double& operator()(int row, int column) { return values[static_cast<size_t>(row) * columns + column]; }
  double operator()(int row, int column) const { return values[static_cast<size_t>(row) * columns + column]; }
  std::span<const double> row(int index) const {
    return std::span(values).subspan(static_cast<size_t>(index) * columns, columns);
  }
};

struct Contrast {
  std::string name;
  /// Over the design's columns, then the per-point regressors.
  Matrix weights;
  /// For each row, its value under the null hypothesis; zeros if empty.
  std::vector<double> null_values;
};

struct Model {
  /// A row for each subject.
  Matrix design;
  std::vector<Contrast> contrasts;
  /// For pages and messages; may be empty.
  std::vector<std::string> column_names;

  std::string column_name(int column) const;
};

/// Of X'X, with columns of unit length. Throws, naming the columns to blame, if it is past `limit` or X lacks rank.
double checked_condition(const Model& model, double limit = 1e20);

/// Throws unless it has `columns` weights in each row, and rows that are independent.
void check_contrast(const Contrast& contrast, int columns);

/// 1 / trace(C (X'X)^-1 C')
double efficiency(const Matrix& design, const Matrix& weights);

/// The design in orthonormal columns, in which a fit loses no digits to a covariate's size or offset.
struct OrthonormalDesign {
  /// A row for each column.
  Matrix basis;
  /// From coefficients of the basis and of `extra_columns` further regressors, to the design's and theirs.
  Matrix to_coefficients;

  explicit OrthonormalDesign(const Matrix& design, int extra_columns = 0);
  /// The same contrast, of the basis's coefficients.
  Matrix rotated(const Matrix& weights) const;
};

/// A design's space, split for one contrast into orthonormal rows.
class DesignSplit {
 public:
  DesignSplit(const Matrix& design, const Matrix& weights);

  /// The share of the tested effect's squared length that lies in the span of these orthonormal rows.
  double effect_within(const Matrix& rows) const;
  /// Whether the model fits all these orthonormal rows without touching the effect.
  bool is_nuisance(const Matrix& rows) const;
  /// The effect's rows, then the nuisance's other than `left_out`.
  Matrix basis_without(const Matrix& left_out) const;

 private:
  Matrix whole_, effect_;
};

}  // namespace gyrus
