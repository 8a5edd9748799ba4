// Least squares at every point of a search space, in double precision.
#pragma once

#include "stats/model.h"
#include "stats/search_space.h"
#include "stats/significance.h"

namespace gyrus {

/// What makes a model differ from point to point. Each Maps has one map for each subject, or is empty.
struct LocalTerms {
  /// They multiply the rows of the data and the design.
  Maps weights;
  /// What rounding them to floats left out, if that is known.
  Maps weight_remainders;
  /// Further columns, right of the design's.
  std::vector<Maps> regressors;
  /// The subjects' own variances, which make it a fixed-effects test with `fixed_dof`.
  Maps variances;
  double fixed_dof = 0;
  /// Smooths the residual variance before the tests.
  double variance_fwhm = 0;

  bool empty() const { return weights.empty() && regressors.empty() && variances.empty() && variance_fwhm <= 0; }
};

/// Here and in Fit, values come frame after frame, each in the order of the space's points.
struct ContrastTest {
  Statistic statistic;
  /// A frame for each row.
  Buffer<float> gamma;
  /// Of the first row.
  Buffer<float> gamma_variance;
  /// t or F
  Buffer<float> values;
};

struct Fit {
  int dof = 0;
  Buffer<float> beta, residual_variance;
  std::vector<ContrastTest> tests;
};

/// What the data are turned into.
enum class Leave : bool {
  residuals,
  /// Those of the model in which the first contrast's null hypothesis holds.
  null_residuals
};

/// The model must have passed checked_condition and check_contrast, and have more subjects than columns.
/// A point whose own design is singular gets zeros.
Fit fit_glm(const SearchSpace& space, const Model& model, const LocalTerms& local, Maps& data,
            Leave leave = Leave::residuals);

struct Significance {
  std::vector<float> sig, z;
};

Significance significance_of(const ContrastTest& test);

}  // namespace gyrus
