#pragma once

#include "compute/buffer.h"
#include "stats/lanes.h"

namespace gyrus {

/// Several maps of the same points on the device, map index fastest. Each point's row is padded to whole Lanes.
class Maps {
 public:
  Maps() = default;
  /// All zero.
  Maps(Device& device, int points, int count);

  /// `frames` holds whole maps one after the other, each of `frame_size` values, of which `points` are taken.
  Maps(Device& device, std::span<const float> frames, i64 frame_size, const std::vector<i32>& points);
  /// The reverse, with 0 at the other points.
  std::vector<float> download(i64 frame_size, const std::vector<i32>& points) const;

  Device& device() const { return values_.device(); }
  bool empty() const { return values_.empty(); }
  int points() const { return points_; }
  int count() const { return count_; }
  int stride() const { return (count_ + cpu_lanes - 1) / cpu_lanes * cpu_lanes; }
  int groups() const { return stride() / (device().is_gpu() ? gpu_lanes : cpu_lanes); }
  /// Short on the GPU, which needs many threads, and long on the CPU, where each index costs a division.
  Runs runs() const { return {points_, device().is_gpu() ? 1 : 256}; }
  /// For a kernel over (group, run).
  Int3 extent() const { return {groups(), runs().count(), 1}; }

  View<float> values() { return values_; }
  MapsOut view() { return {values_.view().data(), stride()}; }
  MapsIn view() const { return {values_.view().data(), stride()}; }
  operator MapsOut() { return view(); }
  operator MapsIn() const { return view(); }

 private:
  Buffer<float> values_;
  int points_ = 0, count_ = 0;
};

/// 0, 1, 2, ...
std::vector<i32> every_point(i64 count);

}  // namespace gyrus
