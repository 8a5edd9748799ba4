#include "segmentation/normalise.h"

#include "base/error.h"
#include "segmentation/bias_field.h"
#include "segmentation/head.h"
#include "segmentation/normalise_kernels.h"
#include "volume/arithmetic.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

Image<float> log_bias_through(const Image<float>& image, const Mask& points, double sigma_mm) {
  Device& device = image.device();
  const int factor =
      std::max(1, static_cast<int>(std::lround(sigma_mm / 2 / std::cbrt(image.geometry.voxel_volume()))));
  Image<float> totals(device, image.geometry.coarsened(factor));
  Image<float> weights(device, totals.geometry);
  launch(device, totals.size(), PoolControlPoints{image, points, white_level, factor, totals, weights});
  return spread_smoothly(totals, weights, sigma_mm);
}

Image<float> with_limited_slope(Image<float> field, double steepest) {
  const Vec3 step = (field.geometry.voxel_size * (steepest / white_level)).as<float>();
  Image<float> other(field.device(), field.geometry);
  for (int round = 0; round < 8; ++round) {
    launch(field.device(), field.size(), LimitFieldSlope{field, step, other});
    std::swap(field, other);
  }
  return field;
}

Mask find_control_points(const Image<float>& denoised, const Mask& region, float below, float above) {
  Mask points(denoised.device(), denoised.geometry);
  launch(denoised.device(), denoised.size(),
         MarkControlPoints{denoised, region, white_level - below, white_level + above, points});
  return points;
}

}  // namespace

Normalised normalise_white_matter(const Image<float>& image, const NormaliseSettings& settings) {
  Device& device = image.device();
  const bool has_region = !settings.region.empty();
  Mask region;
  double white = 0;
  if (has_region) {
    region = settings.region.clone();
    white = histogram(device, image, value_range(device, image), 1024, region).quantile(0.5);
  } else {
    const HeadEstimate head = estimate_head(image);
    region = ball(device, image.geometry, head.centre, 1.4 * head.radius);
    white = head.white_intensity;
  }
  const MaskExtent extent = measure_mask(region);
  if (extent.voxels == 0 || white <= 0)
    throw Error("no white matter was found; check that the scan is a T1-weighted head");
  const Box box = extent.box.grown(12).within(image.size());
  region = crop(region, box);
  const Image<float> scaled = rescaled(image, white_level / white);
  const Image<float> denoised = gaussian_blur(crop(scaled, box), 0.5);

  // A labelled region can be trusted with a first, wide fit. Without one the points spread out from the core.
  Image<float> log_bias =
      log_bias_through(denoised, has_region ? region.clone() : Mask(device, region.geometry, 0), 2 * settings.sigma_mm);
  Mask points(device, region.geometry, 0);
  for (int pass = 0; pass <= settings.passes; ++pass) {
    points = find_control_points(remove_log_bias(denoised, log_bias), region, settings.below, settings.above);
    if (!has_region) points = largest_component(points);
    log_bias = with_limited_slope(log_bias_through(denoised, points, (pass == 0 ? 2 : 1) * settings.sigma_mm),
                                  settings.steepest);
  }
  if (measure_mask(points).voxels == 0)
    throw Error("no even white matter was found; check that the scan is a T1-weighted head");
  Normalised result{remove_log_bias(scaled, log_bias), resample_nearest(points, image.geometry)};
  if (!settings.manual_points.empty()) {
    // People put these where the smooth gain failed, so they must act closely.
    constexpr double manual_sigma_mm = 2;
    result.control_points = either(result.control_points, settings.manual_points);
    result.image =
        remove_log_bias(result.image, log_bias_through(result.image, result.control_points, manual_sigma_mm));
  }
  return result;
}

}  // namespace gyrus
