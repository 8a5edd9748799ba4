#include "volume/resample.h"

#include "volume/filter.h"
#include "volume/resample_kernels.h"

namespace gyrus {
namespace {

template <class Kernel, class T>
Image<T> resample_with(const Image<T>& source, const Geometry& target, const Affined& to_source) {
  Image<T> result(source.device(), target);
  launch(source.device(), target.size, Kernel{source, to_source.as<float>(), result});
  return result;
}

}  // namespace

Image<float> resample_linear(const Image<float>& source, const Geometry& target, const Affined& to_source) {
  return resample_with<ResampleLinear<Affine>>(source, target, to_source);
}

Image<float> resample_cubic(const Image<float>& source, const Geometry& target, const Affined& to_source) {
  // The spline's coefficients are the image filtered by sqrt(3) (sqrt(3) - 2)^|k| (Unser 1999); by k = 10 that is 3e-6.
  std::vector<float> taps(11);
  for (size_t k = 0; k < taps.size(); ++k)
    taps[k] = static_cast<float>(std::sqrt(3.0) * std::pow(std::sqrt(3.0) - 2, k));
  return resample_with<ResampleSpline>(filter_separably(source, {taps, taps, taps}), target, to_source);
}

template <class T>
Image<T> resample_nearest(const Image<T>& source, const Geometry& target, const Affined& to_source) {
  return resample_with<ResampleNearest<T>>(source, target, to_source);
}

template Image<u8> resample_nearest(const Image<u8>&, const Geometry&, const Affined&);
template Image<i32> resample_nearest(const Image<i32>&, const Geometry&, const Affined&);
template Image<float> resample_nearest(const Image<float>&, const Geometry&, const Affined&);

Image<float> coarsen(const Image<float>& image, int factor) {
  Image<float> coarse(image.device(), image.geometry.coarsened(factor));
  launch(image.device(), coarse.size(), AverageBlocks{image, factor, coarse});
  return coarse;
}

}  // namespace gyrus
