#include "volume/filter.h"

#include "volume/filter_kernels.h"

namespace gyrus {

SeparableTaps gaussian_taps(const Geometry& geometry, double sigma_mm) {
  SeparableTaps all;
  for (int axis = 0; axis < 3; ++axis) {
    const double sigma = sigma_mm / geometry.voxel_size[axis];
    std::vector<float>& taps = all.at(axis);
    taps.assign(1, 1.F);
    float total = 1;
    for (int k = 1; k <= std::ceil(3 * sigma); ++k) total += 2 * taps.emplace_back(std::exp(-0.5 * square(k / sigma)));
    for (float& tap : taps) tap /= total;
  }
  return all;
}

void filter_separably(Device& device, View<float> values, Int3 size, int channels, const SeparableTaps& taps) {
  Buffer<float> other(device, values.size64());
  View<float> from = values;
  View<float> to = other;
  const int run = device.is_gpu() ? 1 : 1024;
  int inner = channels;
  for (int axis = 0; axis < 3; inner *= size[axis++]) {
    const Buffer<float> weights(device, taps.at(axis));
    const int slab = inner * size[axis];
    const Int3 extent{(slab + run - 1) / run, static_cast<int>(values.size64() / slab), 1};
    launch(device, extent, FilterAxis{from, to, weights, size[axis], inner, run});
    std::swap(from, to);
  }
  device.copy(values.data(), from.data(), values.size64() * sizeof(float));
}

}  // namespace gyrus
