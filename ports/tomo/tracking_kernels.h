// One particle's motion in longitudinal phase space, for both back ends. Single precision throughout, as in TOMO.
#pragma once

#include "compute/kernel.h"

namespace gyrus::tomo {

/// A histogram of this size fits a block's shared memory.
inline constexpr int most_bins = 8192;

/// Within 2e-7 for angles up to 1e4. Unlike std::sin it has no branch, so a loop over it runs in SIMD lanes.
GYRUS_HD inline float sine(float angle) {
  // Adding 1.5 * 2^23 rounds to a whole number, and leaves its parity in the last bit.
  constexpr float rounder = 0x1.8p23F;
  const float shifted = angle * static_cast<float>(1 / pi) + rounder;
  const float half_turns = shifted - rounder;
  constexpr float short_pi = 3.140625F;  // its products with half_turns are exact
  const float rest = angle - half_turns * short_pi - half_turns * static_cast<float>(pi - short_pi);
  const float squared = rest * rest;
  // A minimax fit up to a quarter turn.
  const float series =
      -0.166666567F + squared * (0.00833301526F + squared * (-0.000198064416F + squared * 2.59966873e-06F));
  const float value = rest + rest * squared * series;
  u32 parity = 0;
  u32 bits = 0;
  memcpy(&parity, &shifted, sizeof parity);
  memcpy(&bits, &value, sizeof bits);
  bits ^= parity << 31U;
  float result = 0;
  memcpy(&result, &bits, sizeof result);
  return result;
}

/// What all particles share in one turn.
struct alignas(16) Turn {
  float drift, energy_gain, synchronous_phase;
  float radians_per_bin, bins_per_radian;
  /// The RF phase of the image's left edge.
  float edge_phase;
  float first_volts, second_volts;
};

/// What they share in all turns.
struct Constants {
  float energy_per_pixel, x_origin, y_origin;
  float harmonic_ratio, second_phase, charge;
  float wrap, inverse_wrap;
  /// A row of self-field has one more value, a zero, for every place outside it.
  float self_field_bins;
};

/// `bins` itself for anything outside them, NaN too.
GYRUS_HD inline int bin_or_end(float x, float bins) {
  const float not_left = x >= 0 ? x : bins;
  return static_cast<int>(not_left < bins ? not_left : bins);
}

/// Tracks through several legs. A leg is what one call of the Fortran does: it starts and ends in pixels, and has one
/// row of self-field. Its loops are in tracking_lanes.h and tracking_blocks.cuh.
template <bool Forward>
struct TrackLegs {
  static constexpr int direction = Forward ? 1 : -1;

  Constants constants;
  /// Where the first leg starts, and its row. Later ones lie in the direction of travel.
  const Turn* first_turn;
  const float* first_row;
  int legs, turns_per_leg;
  View<float> x, y;
  /// If not empty, these get each particle's state at the end.
  View<float> phase, energy, self_volts;
  /// If not empty, a histogram for each leg, which this adds to.
  View<i32> counts;
  int bins;

  GYRUS_HD const Turn& turn(int leg, int turns_done) const {
    return first_turn[direction * (leg * turns_per_leg + turns_done)];
  }
  GYRUS_HD const float* row(int leg) const {
    return first_row + direction * leg * (static_cast<int>(constants.self_field_bins) + 1);
  }
};

/// The equations of motion for a few particles at once. On the GPU these are a thread's registers. On the CPU each
/// loop runs in SIMD lanes; they are kept apart because one long chain of results would leave the core waiting.
template <bool Forward, int Size>
struct ParticleGroup {
  template <class T>
  using Each = std::array<T, Size>;

  /// In pixels, before and after a leg.
  Each<float> x, y;
  /// From the synchronous particle, in radians and eV.
  Each<float> phase, energy;
  Each<float> self_volts;
  Each<int> bin;

  GYRUS_HD void track_leg(const TrackLegs<Forward>& kernel, int leg) {
    const Constants c = kernel.constants;
    const float* self_field = kernel.row(leg);
    Turn now = kernel.turn(leg, 0);
    for (int i = 0; i < Size; ++i) {
      phase[i] = (x[i] + c.x_origin) * now.radians_per_bin - now.synchronous_phase;
      energy[i] = (y[i] - c.y_origin) * c.energy_per_pixel;
      if constexpr (!Forward) bin[i] = bin_or_end(x[i], c.self_field_bins);
    }
    for (int done = 0; done < kernel.turns_per_leg; ++done) {
      const Turn next = kernel.turn(leg, done + 1);
      if constexpr (Forward) {
        drift(c, -now.drift, next);
        kick(c, next, self_field);
      } else {
        kick(c, now, self_field);
        drift(c, next.drift, next);
      }
      now = next;
    }
    // These divide: a reciprocal's rounding would push every particle the same way at every profile.
    for (int i = 0; i < Size; ++i) {
      x[i] = std::max(wrapped(c, phase[i], now), 0.F) / now.radians_per_bin;
      y[i] = energy[i] / c.energy_per_pixel + c.y_origin;
    }
  }

 private:
  GYRUS_HD static float wrapped(const Constants& c, float phase, const Turn& turn) {
    const float from_edge = phase + turn.synchronous_phase - turn.edge_phase;
    return from_edge - c.wrap * std::floor(from_edge * c.inverse_wrap);
  }

  GYRUS_HD void drift(const Constants& c, float factor, const Turn& arrival) {
    for (int i = 0; i < Size; ++i) {
      phase[i] += factor * energy[i];
      bin[i] = bin_or_end(wrapped(c, phase[i], arrival) * arrival.bins_per_radian, c.self_field_bins);
    }
  }

  GYRUS_HD void kick(const Constants& c, const Turn& turn, const float* __restrict__ self_field) {
    for (int i = 0; i < Size; ++i) self_volts[i] = self_field[bin[i]];
    turn.second_volts != 0 ? add_gain<true>(c, turn) : add_gain<false>(c, turn);
  }

  template <bool HasSecondRf>
  GYRUS_HD void add_gain(const Constants& c, const Turn& turn) {
    for (int i = 0; i < Size; ++i) {
      const float rf_phase = phase[i] + turn.synchronous_phase;
      float volts = self_volts[i] + turn.first_volts * sine(rf_phase);
      if constexpr (HasSecondRf) volts += turn.second_volts * sine(c.harmonic_ratio * (rf_phase - c.second_phase));
      const float gain = c.charge * volts - turn.energy_gain;
      energy[i] += Forward ? gain : -gain;
    }
  }
};

struct CountParticles {
  View<const float> x;
  View<i32> counts;
  GYRUS_HD void operator()(int particle) const {
    const int bin = bin_or_end(x[particle], static_cast<float>(counts.size()));
    if (bin < counts.size()) atomic_add(counts[bin], 1);
  }
};
GYRUS_KERNEL(CountParticles);

/// Moves histograms into the host's memory, and leaves zeros for the next ones. It waits for the device.
struct HandOverCounts {
  View<i32> counts;
  i32* on_host;
  GYRUS_HD void operator()(int bin) const {
    on_host[bin] = counts[bin];
    counts[bin] = 0;
  }
};

}  // namespace gyrus::tomo

#ifdef __CUDACC__
#include "tomo/tracking_blocks.cuh"
#endif

namespace gyrus::tomo {

GYRUS_TUNED_KERNEL(&launch_blocks<true>, TrackLegs<true>);
GYRUS_TUNED_KERNEL(&launch_blocks<false>, TrackLegs<false>);
GYRUS_TUNED_KERNEL(&launch_hand_over, HandOverCounts);

}  // namespace gyrus::tomo
