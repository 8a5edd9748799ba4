#include "volume/morphology.h"

#include "volume/mask.h"
#include "volume/morphology_kernels.h"

namespace gyrus {
namespace {

enum class Side : u8 { inside, outside };

/// To the voxels on one side of the mask. Past `reach_mm` the result is `cap`, or less but still past the reach.
Image<float> squared_distance(const Mask& mask, Side side, double reach_mm, float cap) {
  Device& device = mask.device();
  Image<float> from(device, mask.geometry);
  Image<float> to(device, mask.geometry);
  launch(device, mask.count(),
         SeedSquaredDistance{mask, side == Side::inside ? 0 : cap, side == Side::inside ? cap : 0, from});
  const int run = device.is_gpu() ? 1 : 1024;
  int inner = 1;
  for (int axis = 0; axis < 3; inner *= mask.size()[axis++]) {
    const double spacing = mask.geometry.voxel_size[axis];
    const int length = mask.size()[axis];
    const int reach = static_cast<int>(std::min<double>(reach_mm / spacing + 1e-3, length - 1));
    const int slab = inner * length;
    launch(device, Int3{(slab + run - 1) / run, mask.count() / slab, 1},
           SpreadSquaredDistance{from, to, static_cast<float>(spacing), reach, length, inner, run});
    std::swap(from, to);
  }
  return from;
}

/// Voxels at exactly the radius count as within it, whatever the rounding.
float squared_limit(double radius_mm) { return static_cast<float>(square(radius_mm) * 1.0001); }

}  // namespace

Image<float> distance_to(const Mask& mask, double reach_mm) {
  Image<float> distance = squared_distance(mask, Side::inside, reach_mm, static_cast<float>(square(reach_mm)));
  launch(mask.device(), mask.count(), TakeSquareRoot{distance});
  return distance;
}

Mask dilate(const Mask& mask, double radius_mm) {
  const float limit = squared_limit(radius_mm);
  return threshold(squared_distance(mask, Side::inside, radius_mm, limit + 1), 0, limit);
}

Mask erode(const Mask& mask, double radius_mm) {
  const float limit = squared_limit(radius_mm);
  return threshold(squared_distance(mask, Side::outside, radius_mm, limit + 1), std::nextafter(limit, limit + 1));
}

}  // namespace gyrus
