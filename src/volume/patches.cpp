#include "volume/patches.h"

#include "volume/arithmetic.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/resample.h"
#include "volume/volume.h"

namespace gyrus {

Patch3d largest_thick_patch(const Mask& mask) {
  // So blurred, a sheet of 1 mm reaches about 0.26, and one of 2 mm 0.5.
  constexpr double block_mm = 2, blur_mm = 1.3;
  constexpr float least_density = 0.42F;
  const int factor = std::max(1, static_cast<int>(std::lround(block_mm / mask.geometry.voxel_size.x)));
  const Image<float> shares = coarsen(convert<float>(mask), factor);
  const Image<float> density = gaussian_blur(shares, blur_mm);
  const Mask thick = threshold(density, least_density);
  if (measure_mask(thick).voxels == 0) return {};
  const Mask patch = largest_component(thick);
  const double mm3 = static_cast<double>(measure_mask(patch).voxels) * patch.geometry.voxel_volume();
  return {mm3 * mean_value(shares, patch) / 1000, peak_within(gaussian_blur(masked(shares, patch), 3), patch).place};
}

Peak peak_within(const Image<float>& image, const Mask& where) {
  Device& device = image.device();
  const Image<float> inside = masked(image, where, std::numeric_limits<float>::quiet_NaN());
  const float highest = value_range(device, inside).high;
  const int voxel = indices_where(device, threshold(inside, highest)).download_one();
  return {highest, image.geometry.voxel_to_scanner()(image.grid().position(voxel).as<double>())};
}

}  // namespace gyrus
