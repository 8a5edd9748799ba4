#pragma once

#include "compute/kernel.h"

namespace gyrus {

template <class Word>
struct FillWords {
  View<Word> words;
  Word value;
  GYRUS_HD void operator()(int i) const { words[i] = value; }
};
GYRUS_KERNEL(FillWords<u8>);
GYRUS_KERNEL(FillWords<u32>);

/// A GPU needs wide stores to reach its bandwidth.
struct alignas(16) WideWord {
  std::array<u32, 4> words;
};
GYRUS_KERNEL(FillWords<WideWord>);

/// Repeats a value of any size.
struct FillPattern {
  static constexpr int most_bytes = 64;
  View<u8> bytes;
  std::array<u8, most_bytes> pattern;
  int period;
  GYRUS_HD void operator()(int i) const {
    for (int k = 0; k < period; ++k) bytes[i64{i} * period + k] = pattern[k];
  }
};
GYRUS_KERNEL(FillPattern);

struct CountUp {
  View<i32> values;
  GYRUS_HD void operator()(int i) const { values[i] = i; }
};
GYRUS_KERNEL(CountUp);

/// Selection works on runs of flags, so that the scan is short.
inline constexpr int flags_per_run = 32;

struct CountFlagsInRun {
  View<const u8> flags;
  View<i32> counts;
  GYRUS_HD void operator()(int run) const {
    const int stop = std::min(flags.size(), (run + 1) * flags_per_run);
    int count = 0;
    for (int i = run * flags_per_run; i < stop; ++i) count += flags[i] != 0 ? 1 : 0;
    counts[run] = count;
  }
};
GYRUS_KERNEL(CountFlagsInRun);

struct ListFlagsInRun {
  View<const u8> flags;
  View<const i32> starts;
  View<i32> indices;
  GYRUS_HD void operator()(int run) const {
    for (int i = run * flags_per_run, slot = starts[run]; slot < starts[run + 1]; ++i) {
      if (flags[i] != 0) indices[slot++] = i;
    }
  }
};
GYRUS_KERNEL(ListFlagsInRun);

struct FindValueRange {
  View<const float> values;
  View<u32> ordered_range;
  GYRUS_HD void operator()(int i) const {
    if (!std::isfinite(values[i])) return;
    atomic_min(ordered_range[0], ordered_bits(values[i]));
    atomic_max(ordered_range[1], ordered_bits(values[i]));
  }
};
GYRUS_KERNEL(FindValueRange);

/// Each group has a histogram of its own, to spread the atomics, and counts runs of one bin at once.
struct CountInBins {
  static constexpr int run = 32;
  static constexpr int groups = 64;
  View<const float> values;
  View<const u8> mask;
  float low, bins_per_unit;
  int bins;
  View<i32> counts;
  GYRUS_HD void operator()(int index) const {
    const i64 first_count = i64{index / 64 % groups} * bins;
    const int stop = std::min(values.size(), (index + 1) * run);
    int open_bin = 0;
    int open_count = 0;
    for (int i = index * run; i < stop; ++i) {
      if ((!mask.empty() && mask[i] == 0) || !std::isfinite(values[i])) continue;
      const int bin =
          static_cast<int>(std::clamp((values[i] - low) * bins_per_unit, 0.F, static_cast<float>(bins - 1)));
      if (bin != open_bin && open_count > 0) {
        atomic_add(counts[first_count + open_bin], open_count);
        open_count = 0;
      }
      open_bin = bin;
      ++open_count;
    }
    if (open_count > 0) atomic_add(counts[first_count + open_bin], open_count);
  }
};
GYRUS_KERNEL(CountInBins);

}  // namespace gyrus
