// Separable filters. Past the edge of the grid, the edge's value repeats.
#pragma once

#include "volume/image.h"

namespace gyrus {

/// For each axis, the weights of a symmetric filter from its centre outwards.
using SeparableTaps = std::array<std::vector<float>, 3>;

SeparableTaps gaussian_taps(const Geometry& geometry, double sigma_mm);

/// In place, on `channels` interleaved floats per voxel.
void filter_separably(Device& device, View<float> values, Int3 size, int channels, const SeparableTaps& taps);

template <class T>
  requires std::is_same_v<T, float> || std::is_same_v<T, Vec3>
Image<T> filter_separably(const Image<T>& image, const SeparableTaps& taps) {
  constexpr int channels = std::is_same_v<T, Vec3> ? 3 : 1;
  Image<T> result = image.clone();
  const View<float> floats(reinterpret_cast<float*>(result.voxels.view().data()), result.voxels.size64() * channels);
  filter_separably(image.device(), floats, image.size(), channels, taps);
  return result;
}

template <class T>
Image<T> gaussian_blur(const Image<T>& image, double sigma_mm) {
  return filter_separably(image, gaussian_taps(image.geometry, sigma_mm));
}

}  // namespace gyrus
