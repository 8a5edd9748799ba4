#include "stats/glm.h"

#include "compute/primitives.h"
#include "stats/glm_kernels.h"
#include "stats/smoothing.h"

namespace gyrus {
namespace {

constexpr int most_room = 1 << 24;

void smooth_variance(const SearchSpace& space, double fwhm, Buffer<float>& variance) {
  const std::vector<i32> places = every_point(space.count());
  Maps maps(space.device(), variance.download(), space.count(), places);
  Smoother(space, fwhm)(maps);
  variance.upload(maps.download(space.count(), places));
}

}  // namespace

Fit fit_glm(const SearchSpace& space, const Model& model, const LocalTerms& local, Maps& data, Leave leave) {
  Device& device = space.device();
  const Range range(device, "fit");
  const int points = space.count();
  const int columns = model.design.columns + static_cast<int>(local.regressors.size());
  const bool fixed_effects = !local.variances.empty();
  const OrthonormalDesign orthonormal(model.design, columns - model.design.columns);
  const Buffer<double> basis(device, orthonormal.basis.values);
  const Buffer<double> to_coefficients(device, orthonormal.to_coefficients.values);
  const Buffer<MapsIn> regressors(device, std::vector<MapsIn>(local.regressors.begin(), local.regressors.end()));

  Fit fit{model.design.rows - columns, {device, i64{columns} * points}, {device, points}, {}};
  std::vector<Buffer<double>> weights;
  std::vector<Buffer<double>> null_values;
  int most_rows = 0;
  for (const Contrast& contrast : model.contrasts) {
    const int rows = contrast.weights.rows;
    most_rows = std::max(most_rows, rows);
    weights.emplace_back(device, orthonormal.rotated(contrast.weights).values);
    null_values.emplace_back(device, contrast.null_values.empty() ? std::vector<double>(rows) : contrast.null_values);
    fit.tests.push_back({{rows, fixed_effects ? local.fixed_dof : fit.dof},
                         filled<float>(device, i64{rows} * points),
                         filled<float>(device, points),
                         filled<float>(device, points)});
  }

  LocalDesigns design{basis, regressors, local.weights, local.weight_remainders, points, model.design.rows, columns};
  design.room_size = columns + design.factor_size() + ApplyContrast::room_needed(most_rows, columns);
  const Runs batches{points, std::clamp(most_room / design.room_size, 1, std::max(points, 1))};
  Buffer<double> room(device, i64{batches.length} * design.room_size);
  design.room = room;
  for (int batch = 0; batch < batches.count(); ++batch) {
    design.first_point = batches.begin(batch);
    const int count = batches.end(batch) - design.first_point;
    launch(device, count, FitPoints{design, to_coefficients, data, fit.beta, fit.residual_variance});
    for (size_t k = 0; k < fit.tests.size(); ++k) {
      ContrastTest& test = fit.tests[k];
      const MapsOut restored = k == 0 && leave == Leave::null_residuals ? data.view() : MapsOut{};
      launch(device, count,
             ApplyContrast{design, weights[k], null_values[k], test.statistic.rows, local.variances,
                           fit.residual_variance, restored, test.gamma, test.gamma_variance, test.values});
    }
  }

  if (local.variance_fwhm > 0) smooth_variance(space, local.variance_fwhm, fit.residual_variance);
  const View<const float> variance = fixed_effects ? View<float>() : fit.residual_variance.view();
  for (ContrastTest& test : fit.tests)
    launch(device, points,
           FinishStatistic{test.gamma, variance, test.statistic.rows, test.gamma_variance, test.values});
  return fit;
}

Significance significance_of(const ContrastTest& test) {
  Device& device = test.values.device();
  Buffer<float> sig(device, test.values.size());
  Buffer<float> z(device, test.values.size());
  launch(device, sig.size(),
         FindSignificance{test.values, FDistribution(test.statistic.rows, test.statistic.dof), sig, z});
  return {sig.download(), z.download()};
}

}  // namespace gyrus
