#include "volume/arithmetic.h"

#include "volume/arithmetic_kernels.h"

namespace gyrus {

Image<float> rescaled(const Image<float>& image, double scale, double origin) {
  Image<float> result(image.device(), image.geometry);
  launch(image.device(), image.count(),
         RescaleValues{image, static_cast<float>(scale), static_cast<float>(origin), result});
  return result;
}

Image<float> divided(Image<float> above, const Image<float>& below) {
  launch(above.device(), above.count(), DivideValues{below, above});
  return above;
}

Image<float> clamped(Image<float> image, float low, float high) {
  launch(image.device(), image.count(), ClampValues{low, high, image});
  return image;
}

double mean_value(const Image<float>& image, const Mask& mask) {
  const auto [count, total] = sum(image.device(), image.count(), AddUpValues{image, mask});
  return count > 0 ? total / count : 0;
}

}  // namespace gyrus
