#include "segmentation/head.h"

#include "base/error.h"
#include "segmentation/head_kernels.h"
#include "volume/components.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// The threshold that best separates two classes (Otsu 1979).
float two_class_threshold(const Histogram& histogram) {
  const auto total = static_cast<double>(histogram.total());
  double moment = 0;
  for (int bin = 0; bin < std::ssize(histogram.counts); ++bin)
    moment += static_cast<double>(histogram.counts[bin]) * bin;
  double below = 0;
  double moment_below = 0;
  std::pair best{0.0, 0};
  for (int bin = 0; bin < std::ssize(histogram.counts); ++bin) {
    below += static_cast<double>(histogram.counts[bin]);
    moment_below += static_cast<double>(histogram.counts[bin]) * bin;
    if (below > 0 && below < total)
      best = std::max(best, {square(moment * below - moment_below * total) / (below * (total - below)), bin});
  }
  return histogram.centre(best.second);
}

/// The brightest peak that is not small beside the largest.
float brightest_peak(const Histogram& histogram) {
  const int bins = static_cast<int>(histogram.counts.size());
  std::vector<double> smooth(bins);
  for (int bin = 0; bin < bins; ++bin) {
    for (int other = 0; other < bins; ++other) {
      smooth[bin] +=
          static_cast<double>(histogram.counts[other]) * std::exp(-0.5 * square((other - bin) / (0.015 * bin + 0.5)));
    }
  }
  const double least = 0.4 * std::ranges::max(smooth);
  int bin = bins - 1;
  while (bin > 0 && (smooth[bin] < least || smooth[bin - 1] > smooth[bin])) --bin;
  return histogram.centre(bin);
}

float brightest_of(const Image<float>& image) {
  return histogram(image.device(), image, {0, value_range(image.device(), image).high}, 4096).quantile(0.9995);
}

}  // namespace

float white_intensity_within(const Image<float>& coarse, const Mask& region) {
  // Cortex is too thin to be flat at this resolution, so white matter stands out.
  Mask flat(coarse.device(), coarse.geometry);
  launch(coarse.device(), coarse.size(), MarkFlatVoxels{coarse, region, 0.08F, flat});
  const bool enough_flat = measure_mask(flat).voxels > 500;
  return brightest_peak(
      histogram(coarse.device(), coarse, {0, 1.2F * brightest_of(coarse)}, 400, enough_flat ? flat : region));
}

Image<float> coarsen_to(const Image<float>& image, double voxel_mm) {
  return coarsen(image,
                 std::max(1, static_cast<int>(std::lround(voxel_mm / std::cbrt(image.geometry.voxel_volume())))));
}

Mask ball(Device& device, const Geometry& geometry, Vec3d centre, double radius_mm) {
  Mask mask(device, geometry);
  const Affined to_centred = Affined::translation(-centre) * geometry.voxel_to_scanner();
  launch(device, geometry.size, MarkBall{to_centred.as<float>(), static_cast<float>(radius_mm), mask});
  return mask;
}

HeadEstimate estimate_head(const Image<float>& image) {
  // The brain lies within this depth below the crown, whatever the length of the neck.
  constexpr float cranium_depth_mm = 120;
  constexpr double least_head_mm3 = 1e5;
  Device& device = image.device();
  const Image<float> coarse = coarsen_to(image, 2);
  const Geometry& grid = coarse.geometry;
  HeadEstimate head;
  head.tissue_threshold = two_class_threshold(histogram(device, coarse, {0, brightest_of(coarse)}, 256));
  const Mask tissue = threshold(coarse, std::max(head.tissue_threshold, 1e-20F));

  Image<float> heights(device, grid);
  launch(device, grid.size, MeasureHeight{grid.voxel_to_scanner().as<float>(), heights});
  const float crown =
      histogram(device, heights, value_range(device, heights), 512, largest_component(tissue)).quantile(0.998);
  const MaskExtent cranium = measure_mask(both(tissue, threshold(heights, crown - cranium_depth_mm)));
  const double volume = static_cast<double>(cranium.voxels) * grid.voxel_volume();
  if (volume < least_head_mm3)
    throw Error("it shows {:.0f} ml of tissue, too little for a head; check the scan and its voxel size",
                volume / 1000);
  head.centre = grid.voxel_to_scanner()(cranium.centroid);
  head.radius = std::cbrt(volume * 3 / (4 * pi));

  head.white_intensity =
      white_intensity_within(coarse, both(tissue, ball(device, grid, head.centre, 0.75 * head.radius)));
  return head;
}

}  // namespace gyrus
