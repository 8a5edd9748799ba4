#include "volume/conform.h"

#include "volume/arithmetic.h"
#include "volume/mask.h"
#include "volume/volume.h"

namespace gyrus {
namespace {

/// FreeSurfer's rule: one bin below the highest that, with those above it, holds `saturated` voxels.
float saturation_level(const Image<float>& image, ValueRange range, i64 saturated) {
  constexpr int bins = 1000;
  const Histogram counts = histogram(image.device(), image, range, bins);
  int bin = bins;
  for (i64 above = 0; above < saturated && bin > 0;) above += counts.counts[--bin];
  // A few very bright voxels can crowd the head into the lowest bins, which would leave it a handful of grey levels.
  if (const float top = range.low + static_cast<float>(bin + 1) * counts.bin_width();
      bin < 20 && top > range.low && top < range.high) {
    return saturation_level(image, {range.low, top}, saturated);
  }
  return range.low + static_cast<float>(std::max(bin - 1, 0)) * counts.bin_width();
}

}  // namespace

Geometry reoriented(const Geometry& input, const std::array<Vec3d, 3>& wanted) {
  std::array order{0, 1, 2};
  std::array best = order;
  const auto agreement = [&](const std::array<int, 3>& axes) {
    double total = 0;
    for (int k = 0; k < 3; ++k) total += std::abs(dot(input.axes.at(axes.at(k)), wanted.at(k)));
    return total;
  };
  while (std::ranges::next_permutation(order).found) best = agreement(order) > agreement(best) ? order : best;
  Affined to_input{{}, {}, {}, {}};
  Int3 size;
  for (int k = 0; k < 3; ++k) {
    const int axis = best.at(k);
    const bool flipped = dot(input.axes.at(axis), wanted.at(k)) < 0;
    size[k] = input.size[axis];
    to_input.column(k)[axis] = flipped ? -1 : 1;
    to_input.offset[axis] = flipped ? size[k] - 1 : 0;
  }
  return Geometry::from_voxel_to_scanner(size, input.voxel_to_scanner() * to_input);
}

Geometry conformed_geometry(const Geometry& input, const ConformSettings& settings) {
  Geometry conformed;
  if (settings.keep_obliquity) conformed = reoriented(input, conformed.axes);
  const Vec3d extent = each_product(input.size.as<double>(), input.voxel_size);
  const double needed = std::ceil(std::max({extent.x, extent.y, extent.z}) / settings.voxel_mm - 1e-3);
  // At 1 mm FreeSurfer would rather crop a tenth of the field of view than leave 256.
  const double most_cropped = settings.voxel_mm == 1 ? 281 : 256;
  const int side = settings.always_256 || needed <= most_cropped ? 256 : static_cast<int>(std::min(needed, 1e6));
  conformed.size = {side, side, side};
  conformed.voxel_size = {settings.voxel_mm, settings.voxel_mm, settings.voxel_mm};
  if (!settings.keep_obliquity) conformed.centre = input.centre;
  return conformed;
}

Image<float> scale_to_bytes(const Image<float>& image) {
  const Image<float> finite = rescaled(image, 1);
  const Mask non_zero = inverted(threshold(finite, 0, 0));
  const ValueRange range = value_range(image.device(), finite);
  const auto saturated = static_cast<i64>((1 - double{0.999F}) * static_cast<double>(measure_mask(non_zero).voxels));
  const float high = saturation_level(finite, range, saturated);
  const double scale = high > range.low ? 255.0 / (high - range.low) : 1;
  return convert<float>(masked(convert<u8>(rescaled(finite, scale, range.low)), non_zero));
}

}  // namespace gyrus
