// TrackLegs' loop on the CPU: a group of particles goes through a whole leg while it is in the first-level cache.
#pragma once

#include "tomo/tracking_kernels.h"

namespace gyrus::tomo {

inline constexpr int lanes = 128;
/// For what is left over.
inline constexpr int few_lanes = 32;

/// Moves `used` particles from `first` on. The spare lanes move too, so that every particle meets the same code.
template <bool Forward, int Lanes>
void track_group(const TrackLegs<Forward>& kernel, int leg, int first, int used) {
  alignas(64) ParticleGroup<Forward, Lanes> group;
  if (used < Lanes) group = {};
  const auto copy = [&](const float* from, float* to) {
    for (int lane = 0; lane < used; ++lane) to[lane] = from[lane];
  };
  const auto give = [&](const auto& from, View<float> to) {
    if (!to.empty()) copy(from.data(), &to[first]);
  };
  copy(&kernel.x[first], group.x.data());
  copy(&kernel.y[first], group.y.data());
  group.track_leg(kernel, leg);
  give(group.y, kernel.y);
  give(group.phase, kernel.phase);
  give(group.energy, kernel.energy);
  if (kernel.turns_per_leg == 0) return;
  give(group.x, kernel.x);
  give(group.self_volts, kernel.self_volts);
}

/// Counts in a table of its own first: an atomic for each particle would cost more than its turns.
template <bool Forward>
void count_range(const TrackLegs<Forward>& kernel, int leg, int begin, int end) {
  std::array<i32, most_bins + 1> counts;
  std::fill_n(counts.begin(), kernel.bins + 1, 0);
  for (int first = begin; first < end; first += lanes) {
    std::array<int, lanes> bins;
    const int used = std::min(lanes, end - first);
    for (int lane = 0; lane < used; ++lane)
      bins[lane] = bin_or_end(kernel.x[first + lane], static_cast<float>(kernel.bins));
    for (int lane = 0; lane < used; ++lane) ++counts[bins[lane]];
  }
  for (int bin = 0; bin < kernel.bins; ++bin) {
    if (counts[bin] != 0) atomic_add(kernel.counts[leg * kernel.bins + bin], counts[bin]);
  }
}

template <bool Forward>
void track_in_lanes(const TrackLegs<Forward>& kernel, int begin, int end) {
  for (int leg = 0; leg < kernel.legs; ++leg) {
    int first = begin;
    for (; first + lanes <= end; first += lanes) track_group<Forward, lanes>(kernel, leg, first, lanes);
    for (; first < end; first += few_lanes)
      track_group<Forward, few_lanes>(kernel, leg, first, std::min(few_lanes, end - first));
    if (!kernel.counts.empty()) count_range(kernel, leg, begin, end);
  }
}

}  // namespace gyrus::tomo
