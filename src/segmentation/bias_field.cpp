#include "segmentation/bias_field.h"

#include "segmentation/bias_field_kernels.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// For each bin, its log intensity minus the one expected to underlie it, if the histogram is a sharper one blurred
/// by the field. The sharper one comes from a few Richardson-Lucy steps.
std::vector<float> excess_over_sharpened(const Histogram& histogram) {
  constexpr double blur_sigma = 0.15 / 2.355;
  constexpr int steps = 8;
  const int bins = static_cast<int>(histogram.counts.size());
  const double width = histogram.bin_width();
  const int reach = static_cast<int>(3.5 * blur_sigma / width) + 1;
  std::vector<double> taps;
  std::vector<double> moment_taps;
  for (int k = -reach; k <= reach; ++k) {
    taps.push_back(std::exp(-0.5 * square(k * width / blur_sigma)));
    moment_taps.push_back(-k * width * taps.back());
  }
  const auto filtered = [&](const std::vector<double>& values, const std::vector<double>& weights) {
    std::vector<double> result(bins);
    for (int bin = 0; bin < bins; ++bin) {
      for (int other = std::max(0, bin - reach); other <= std::min(bins - 1, bin + reach); ++other)
        result[bin] += weights[other - bin + reach] * values[other];
    }
    return result;
  };
  std::vector<double> sharp(histogram.counts.begin(), histogram.counts.end());
  for (int step = 0; step < steps; ++step) {
    std::vector<double> ratio = filtered(sharp, taps);
    for (int bin = 0; bin < bins; ++bin) ratio[bin] = static_cast<double>(histogram.counts[bin]) / (ratio[bin] + 1e-9);
    ratio = filtered(ratio, taps);
    for (int bin = 0; bin < bins; ++bin) sharp[bin] *= ratio[bin];
  }
  const auto density = filtered(sharp, taps);
  const auto moment = filtered(sharp, moment_taps);
  std::vector<float> excess(bins);
  for (int bin = 0; bin < bins; ++bin) excess[bin] = static_cast<float>(moment[bin] / (density[bin] + 1e-9));
  return excess;
}

}  // namespace

Image<float> estimate_log_bias(const Image<float>& image, const Mask& mask, const BiasSettings& settings) {
  constexpr double sample_mm = 3;
  constexpr int samples_per_cell = 3;
  constexpr int bins = 200;
  // Each round sees only part of the remaining field, so longer steps get there sooner.
  constexpr float step = 3;
  Device& device = image.device();
  // Single voxels rather than means, which would mix the tissues that the histogram is to separate.
  const int stride = std::max(1, static_cast<int>(std::lround(sample_mm / std::cbrt(image.geometry.voxel_volume()))));
  const Image<float> inside = masked(image, mask);
  const Image<float> samples =
      resample_nearest(inside, inside.geometry.cropped(measure_mask(mask).box).coarsened(stride));
  const Geometry cells = samples.geometry.coarsened(samples_per_cell);
  Image<float> log_bias(device, cells, 0.F);
  Image<float> logs(device, samples.geometry);
  Image<float> totals(device, cells);
  Image<float> weights(device, cells);
  const CorrectLogSamples correct{samples, log_bias, samples.geometry.voxel_to_voxel(cells).as<float>(), logs};
  launch(device, logs.size(), correct);
  const float typical = histogram(device, logs, value_range(device, logs), bins).quantile(0.5);
  const ValueRange range{typical - 1.2F, typical + 1.2F};
  for (const double sigma : {1.4 * settings.distance_mm, settings.distance_mm, 0.7 * settings.distance_mm}) {
    for (int round = 0; round < settings.rounds; ++round) {
      Histogram counts = histogram(device, logs, range, bins);
      counts.counts.front() = counts.counts.back() = 0;
      const Buffer<float> excess(device, excess_over_sharpened(counts));
      launch(device, cells.size,
             PoolLogExcess{logs, excess, range.low, 1 / counts.bin_width(), samples_per_cell, totals, weights});
      launch(
          device, cells.size,
          AddWeightedMean{gaussian_blur(totals, sigma), gaussian_blur(weights, sigma), {}, {}, 1e-3F, step, log_bias});
      launch(device, logs.size(), correct);
    }
  }
  return log_bias;
}

Image<float> spread_smoothly(const Image<float>& totals, const Image<float>& weights, double sigma_mm) {
  // The density of weight below which the wider average takes over.
  constexpr float trust = 0.004F;
  const Int3 size = totals.size();
  Image<float> wider;
  Affine to_wider;
  if (std::max({size.x, size.y, size.z}) > 4) {
    wider = spread_smoothly(coarsen(totals, 2), coarsen(weights, 2), 2 * sigma_mm);
    to_wider = totals.geometry.voxel_to_voxel(wider.geometry).as<float>();
  }
  Image<float> field(totals.device(), totals.geometry, 0.F);
  launch(totals.device(), size,
         AddWeightedMean{gaussian_blur(totals, sigma_mm), gaussian_blur(weights, sigma_mm), wider, to_wider,
                         wider.empty() ? 1e-9F : trust, 1, field});
  return field;
}

Image<float> remove_log_bias(const Image<float>& image, const Image<float>& log_bias) {
  Image<float> corrected(image.device(), image.geometry);
  launch(image.device(), image.size(),
         DivideByBias{image, log_bias, image.geometry.voxel_to_voxel(log_bias.geometry).as<float>(), corrected});
  return corrected;
}

}  // namespace gyrus
