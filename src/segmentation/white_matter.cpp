#include "segmentation/white_matter.h"

#include "base/error.h"
#include "segmentation/white_matter_kernels.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus {

namespace {

Box brain_box(const Image<float>& brain, int margin) {
  const Box box = measure_mask(threshold(brain, 1e-3F)).box;
  if (box.empty()) throw Error("the volume is empty; give a skull-stripped scan");
  return box.grown(margin);
}

/// The mean of the bins between two intensities.
float mean_between(const Histogram& counts, float low, float high) {
  double total = 0;
  double weight = 0;
  for (int bin = 0; bin < std::ssize(counts.counts); ++bin) {
    if (counts.centre(bin) < low || counts.centre(bin) >= high) continue;
    total += counts.centre(bin) * static_cast<double>(counts.counts[bin]);
    weight += static_cast<double>(counts.counts[bin]);
  }
  if (weight == 0)
    throw Error("it has no grey and white matter to tell apart; give a scan normalised by mri_normalize");
  return static_cast<float>(total / weight);
}

}  // namespace

float noise_level(const Image<float>& brain) {
  Device& device = brain.device();
  Image<float> residual(device, brain.geometry);
  launch(device, brain.size(), NoiseResidual{brain, residual});
  const float brightest = value_range(device, brain).high;
  const float typical = histogram(device, brain, {0, brightest}, 256, threshold(brain, 1e-3F)).quantile(0.5);
  // The lower quartile of |N(0, 1)| is 0.319. Edges spoil the upper part of the distribution.
  return histogram(device, residual, {0, typical / 4}, 512, threshold(brain, typical)).quantile(0.25) / 0.319F;
}

Image<float> denoise(const Image<float>& brain) {
  Device& device = brain.device();
  // With this margin of zeros, the volume can be treated as one long row.
  const Image<float> image = crop(brain, brain_box(brain, 3));
  const int row = image.size().x;
  const int slice = row * image.size().y;
  const int corner = slice + row + 1;
  const float per_variance = 1 / std::max(square(noise_level(image)), 1e-6F);

  Image<float> totals = image.clone();
  auto total_weights = filled<float>(device, image.count(), 1);
  auto mismatch = filled<float>(device, image.count());
  auto weights = filled<float>(device, image.count());
  const int inner = image.count() - 2 * corner;
  for (int k = 14; k < 27; ++k) {
    const int offset = (k / 9 - 1) * slice + (k / 3 % 3 - 1) * row + k % 3 - 1;
    launch(device, image.count() - corner, MismatchAtOffset{image, offset, mismatch});
    launch(device, inner, WeighPatchPairs{mismatch, row, slice, per_variance, weights.view().part(corner, inner)});
    launch(device, inner, AddPatchPairs{image, weights, offset, totals, total_weights});
  }
  launch(device, image.count(), DivideByPatchWeights{image, total_weights, totals});
  return resample_nearest(totals, brain.geometry);
}

TissueLevels tissue_levels(const Image<float>& brain) {
  const Histogram counts = histogram(brain.device(), brain, {-0.5F, 255.5F}, 256, threshold(brain, 1));
  // Two means, with fluid kept out of the lower one by a floor as far below it as the border is above.
  TissueLevels levels{110, 70};
  for (int step = 0; step < 20; ++step) {
    const float border = (levels.white + levels.grey) / 2;
    const float floor = std::max(levels.grey - std::max(border - levels.grey, 12.F), 45.F);
    levels = {mean_between(counts, border, 130), mean_between(counts, floor, border)};
  }
  return levels;
}

Image<u8> segment_white_matter(const Image<float>& brain, const TissueLevels& levels,
                               const WhiteMatterSettings& settings) {
  constexpr int block = 2;
  Device& device = brain.device();
  const Image<float> image = crop(brain, brain_box(brain, 2));
  const float contrast = levels.white - levels.grey;
  const float highest = settings.highest.value_or(std::max(135.F, levels.white + 0.7F * contrast));
  const Geometry blocks = image.geometry.coarsened(block);

  Image<float> border(device, blocks, (levels.white + levels.grey) / 2);
  Image<Vec3> white(device, blocks);
  Image<Vec3> grey(device, blocks);
  const double sigma_mm = settings.window_mm / std::sqrt(12.0);
  launch(device, blocks.size,
         SumTissuesInBlocks{image, border, block, levels.grey - 0.4F * contrast, highest, white, grey});
  launch(device, border.count(),
         BorderBetweenTissues{gaussian_blur(white, sigma_mm), gaussian_blur(grey, sigma_mm), levels.white, levels.grey,
                              0.2F, border});

  Image<u8> found(device, image.geometry);
  launch(device, image.size(), ClassifyWhite{image, gaussian_blur(image, 1), border, block, contrast, highest, found});
  if (settings.lowest) found = masked(found, threshold(image, *settings.lowest));
  return resample_nearest(found, brain.geometry);
}

}  // namespace gyrus
