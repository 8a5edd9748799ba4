#pragma once

#include "compute/buffer.h"
#include "tomo/gyrus_tomo.h"
#include "tomo/tracking_kernels.h"

namespace gyrus::tomo {

inline constexpr int most_particles = 1'000'000'000;
inline constexpr int most_turns = 1 << 24;
/// Of the self-field, and of the histograms of all profiles.
inline constexpr int most_table_values = 1 << 28;

/// The caller's arrays, of one length.
struct ParticleArrays {
  int count = 0;
  float *x = nullptr, *y = nullptr, *phase = nullptr, *energy = nullptr, *self_volts = nullptr;
};

/// What longtrack_self does, from `turn` on. Throws an Error, before it changes anything, if an argument is bad.
void track_arrays(Device& device, const gyrus_tomo_machine& machine, bool forward, int turn, int turns,
                  const ParticleArrays& particles);

/// Keeps a machine's tables and its particles on a device.
class Tracker {
 public:
  Tracker(Device& device, const gyrus_tomo_machine& machine, int bins);

  void set_particles(int count, const float* x, const float* y, int profile);
  void get_particles(int count, float* x, float* y) const;
  /// `volts` holds a whole row.
  void set_self_field(int row, const float* volts);

  std::vector<i32> histogram();
  /// Returns the histograms of the profiles reached, one after another, if they are wanted.
  std::vector<i32> track(bool forward, int profiles, bool wants_histograms = true);

 private:
  std::vector<i32> take_counts(int values);

  Device& device_;
  int profiles_, turns_per_profile_, bins_;
  Constants constants_;
  int row_length_;
  Buffer<Turn> turns_;
  Buffer<float> self_field_, x_, y_;
  int profile_ = 0;
  /// Zeros between calls, with room for the histograms of all profiles.
  Buffer<i32> counts_;
};

}  // namespace gyrus::tomo
