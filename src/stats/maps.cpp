#include "stats/maps.h"

#include <numeric>

#include "compute/primitives.h"
#include "stats/maps_kernels.h"

namespace gyrus {

Maps::Maps(Device& device, int points, int count) : points_(points), count_(count) {
  values_ = filled<float>(device, i64{points} * stride());
}

// Frames cross a few at a time, so that the device never holds the data twice.
Maps::Maps(Device& device, std::span<const float> frames, i64 frame_size, const std::vector<i32>& points)
    : Maps(device, static_cast<int>(points.size()), static_cast<int>(std::ssize(frames) / frame_size)) {
  const Buffer<i32> chosen(device, points);
  Buffer<float> staged(device, std::min(count_, cpu_lanes) * frame_size);
  for (int first = 0; first < count_; first += cpu_lanes) {
    const int count = std::min(cpu_lanes, count_ - first);
    staged.upload(frames.subspan(first * frame_size, count * frame_size));
    launch(device, points_, FramesToMaps{staged, frame_size, chosen, count, view().from_map(first)});
  }
}

std::vector<float> Maps::download(i64 frame_size, const std::vector<i32>& points) const {
  std::vector<float> frames(frame_size * count_);
  const Buffer<i32> chosen(device(), points);
  Buffer<float> staged = filled<float>(device(), std::min(count_, cpu_lanes) * frame_size);
  for (int first = 0; first < count_; first += cpu_lanes) {
    const int count = std::min(cpu_lanes, count_ - first);
    launch(device(), points_, MapsToFrames{view().from_map(first), chosen, count, frame_size, staged});
    staged.download_to(std::span(frames).subspan(first * frame_size, count * frame_size));
  }
  return frames;
}

std::vector<i32> every_point(i64 count) {
  std::vector<i32> points(count);
  std::iota(points.begin(), points.end(), 0);
  return points;
}

}  // namespace gyrus
