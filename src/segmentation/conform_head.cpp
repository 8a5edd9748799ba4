#include "segmentation/conform_head.h"

#include "base/error.h"
#include "segmentation/conform_head_kernels.h"
#include "segmentation/head.h"
#include "volume/arithmetic.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// Over a range that narrows until stray values no longer crowd the rest into a few bins.
Histogram bulk_histogram(const Image<float>& image, const Mask& where) {
  constexpr int bins = 4096;
  Histogram counts = histogram(image.device(), image, value_range(image.device(), image), bins, where);
  for (int round = 0; round < 10; ++round) {
    const ValueRange bulk{counts.quantile(0.002) - counts.bin_width(), counts.quantile(0.998) + counts.bin_width()};
    if (!(bulk.high > bulk.low) || bulk.high - bulk.low > counts.bin_width() * bins / 8) break;
    counts = histogram(image.device(), image, bulk, bins, where);
  }
  return counts;
}

/// Empty unless much of the scan is noise that spans its range of values.
Mask noisy_air(const Image<float>& scan, float span) {
  constexpr float noise_roughness = 0.1F;
  constexpr double least_share = 0.05;
  Image<float> roughness(scan.device(), scan.geometry);
  launch(scan.device(), scan.size(), MeasureRoughness{scan, span / 2, roughness});
  const Mask rough = threshold(coarsen_to(roughness, 4), noise_roughness * span);
  if (static_cast<double>(measure_mask(rough).voxels) < least_share * rough.count()) return {};
  return threshold(gaussian_blur(roughness, 1.5), noise_roughness * span);
}

}  // namespace

Image<float> with_dark_air(const Image<float>& scan) {
  Device& device = scan.device();
  Image<float> filled(device, scan.geometry);
  launch(device, scan.size(), FillLoneGaps{scan, filled});
  Image<float> image = rescaled(filled, 1);
  const bool has_negatives = value_range(device, image).low < 0;
  // Blocks of zeros are padding or a removed face, whatever the air's level.
  const Mask imaged = has_negatives ? inverted(opened(threshold(image, 0, 0), image.geometry.voxel_size.x)) : Mask{};
  const Histogram counts = bulk_histogram(image, imaged);
  const float darkest = counts.quantile(0.005);
  const float span = counts.quantile(0.995) - darkest;
  const Mask noise = span > 0 ? noisy_air(image, span) : Mask{};
  if (has_negatives) {
    const float air = noise.empty() ? counts.quantile(0.15) : darkest;
    if (std::abs(air + 1000) < 30 &&
        std::abs(histogram(device, image, {-500, 1500}, 200, threshold(image, -500)).quantile(0.5) - 30) < 30)
      throw Error("its values are Hounsfield units, so it is a CT; give a T1-weighted MRI");
    image = masked(rescaled(image, 1, std::min(air, 0.F)), imaged);
    image = masked(image, threshold(image, 0));
  }
  return noise.empty() ? std::move(image) : masked(image, inverted(noise));
}

Geometry conformed_around_head(const Image<float>& scan, ConformSettings settings) {
  constexpr double widest_mm = 256;
  settings.voxel_mm = std::min(settings.voxel_mm, 1.0);
  Geometry grid = conformed_geometry(scan.geometry, settings);
  const int side = std::min(grid.size.x, static_cast<int>(std::ceil(widest_mm / settings.voxel_mm - 1e-3)));
  grid.size = {side, side, side};
  const Vec3d extent = each_product(scan.size().as<double>(), scan.geometry.voxel_size);
  if (std::max({extent.x, extent.y, extent.z}) < (side + 1) * settings.voxel_mm) return grid;

  // How far the head reaches from the middle of the cranium, to each side and downwards or upwards.
  const Vec3d below{-100, -110, -105};
  const Vec3d above{100, 115, 85};
  const Vec3d head = estimate_head(scan).centre - grid.centre;
  const double half = side * settings.voxel_mm / 2;
  for (int axis = 0; axis < 3; ++axis) {
    const double least = head[axis] + above[axis] - half;
    const double most = head[axis] + below[axis] + half;
    const double shift = least <= most ? std::clamp(0.0, least, most) : (least + most) / 2;
    grid.centre[axis] += std::round(shift / settings.voxel_mm) * settings.voxel_mm;
  }
  return grid;
}

}  // namespace gyrus
