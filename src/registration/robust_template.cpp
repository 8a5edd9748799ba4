#include "registration/robust_template.h"

#include "base/error.h"
#include "registration/entropy.h"
#include "registration/robust_template_kernels.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

Image<float> average_of(const std::vector<Image<float>>& scans, const std::vector<RobustFit>& fits,
                        const Geometry& grid, bool median, Interpolation interpolation) {
  Device& device = scans[0].device();
  Buffer<float> stack(device, grid.voxel_count() * std::ssize(scans));
  for (int k = 0; k < std::ssize(scans); ++k)
    stack.copy_from(mapped_scan(scans[k], fits[k].matrix, fits[k].intensity_scale, grid, interpolation),
                    k * grid.voxel_count());
  Image<float> average(device, grid);
  launch(device, average.count(), AverageStack{stack, static_cast<int>(scans.size()), median, average});
  return average;
}

/// Moves the common space to where the logarithms of the transforms add up to zero. Returns that move.
Affined centre_on_mean(std::vector<RobustFit>& fits) {
  // The 4096th root is so near the identity that its difference from it is its logarithm.
  constexpr int roots = 12;
  Affined total_move;
  for (int round = 0; round < 4; ++round) {
    Affined mean = Affined::scaling({});
    for (const RobustFit& fit : fits) {
      Affined root = fit.matrix;
      for (int k = 0; k < roots; ++k) root = square_root(root);
      for (int k = 0; k < 4; ++k) mean.column(k) += (root.column(k) - root.inverse().column(k)) / 2;
    }
    const Affined move = exponential(mean, -std::pow(2.0, roots) / static_cast<double>(fits.size()));
    for (RobustFit& fit : fits) fit.matrix = move * fit.matrix;
    total_move = move * total_move;
  }
  return total_move;
}

void even_out_scales(std::vector<RobustFit>& fits) {
  double mean_log = 0;
  for (const RobustFit& fit : fits) mean_log += std::log(fit.intensity_scale) / static_cast<double>(fits.size());
  for (RobustFit& fit : fits) fit.intensity_scale /= std::exp(mean_log);
}

}  // namespace

Image<float> mapped_scan(const Image<float>& scan, const Affined& matrix, double gain, const Geometry& grid,
                         Interpolation interpolation) {
  const Affined to_scan = scan.geometry.voxel_to_scanner().inverse() * matrix.inverse() * grid.voxel_to_scanner();
  const bool unmoved = rms_distance(to_scan, {}, {}, 100) < 1e-4;
  Image<float> mapped = interpolation == Interpolation::nearest || unmoved ? resample_nearest(scan, grid, to_scan)
                        : interpolation == Interpolation::cubic            ? resample_cubic(scan, grid, to_scan)
                                                                           : resample_linear(scan, grid, to_scan);
  const float least = std::min(value_range(scan.device(), scan).low, 0.F);
  launch(scan.device(), mapped.count(), ScaleMappedScan{static_cast<float>(gain), least, mapped});
  return mapped;
}

RobustTemplate make_robust_template(const std::vector<Image<float>>& scans, const TemplateSettings& settings) {
  const auto pyramid_of = [&](const Image<float>& scan) {
    return settings.registration.on_entropy ? Pyramid(local_entropy(scan)) : Pyramid(scan);
  };
  std::vector<Pyramid> pyramids;
  for (size_t k = 0; k < scans.size() && (settings.starts.empty() || settings.most_rounds > 0); ++k)
    about(format("input {}", k + 1), [&] { pyramids.push_back(pyramid_of(scans[k])); });
  std::vector<RobustFit> fits(scans.size());
  for (size_t k = 0; k < scans.size(); ++k) {
    RobustSettings registration = settings.registration;
    if (!settings.intensity_scales.empty()) fits[k].intensity_scale = settings.intensity_scales[k];
    registration.start_intensity_scale = fits[k].intensity_scale;
    if (!settings.starts.empty()) {
      fits[k].matrix = settings.starts[k];
    } else if (k != settings.first) {
      fits[k] = register_robustly(pyramids[k], pyramids[settings.first], registration);
    }
  }
  if (settings.registration.fit_intensity_scale) even_out_scales(fits);
  Geometry grid = settings.grid.value_or(scans[settings.first].geometry);
  if (settings.starts.empty() && !settings.stay_with_first) grid.centre = centre_on_mean(fits)(grid.centre);

  const Affined first_matrix = fits[settings.first].matrix;
  for (int round = 0; round < settings.most_rounds; ++round) {
    const Pyramid average = pyramid_of(average_of(scans, fits, grid, settings.median, Interpolation::linear));
    const std::vector<RobustFit> before = fits;
    for (size_t k = 0; k < scans.size(); ++k) {
      RobustSettings registration = settings.registration;
      registration.start = fits[k].matrix;
      registration.start_intensity_scale = fits[k].intensity_scale;
      fits[k] = register_robustly(pyramids[k], average, registration);
    }
    if (settings.registration.fit_intensity_scale) even_out_scales(fits);
    const Affined back = settings.stay_with_first ? first_matrix * fits[settings.first].matrix.inverse() : Affined{};
    double change = 0;
    for (size_t k = 0; k < scans.size(); ++k) {
      fits[k].matrix = back * fits[k].matrix;
      change = std::max(change, rms_distance(fits[k].matrix, before[k].matrix, pyramids[k].centre, 100));
    }
    if (change < settings.stop_mm) break;
  }
  return {average_of(scans, fits, grid, settings.median, settings.interpolation), fits};
}

}  // namespace gyrus
