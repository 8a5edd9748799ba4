#include "compute/primitives.h"

#include <numeric>

#include "compute/primitives_kernels.h"

namespace gyrus {

void fill_bytes(Device& device, void* memory, i64 count, const void* value, int value_bytes) {
  FillPattern pattern{{static_cast<u8*>(memory), count * value_bytes}, {}, value_bytes};
  memcpy(pattern.pattern.data(), value, value_bytes);
  const auto repeats_every = [&](int period) {
    return value_bytes % period == 0 &&
           memcmp(pattern.pattern.data(), &pattern.pattern[period], value_bytes - period) == 0;
  };
  constexpr int wide = sizeof(WideWord);
  constexpr i64 least_wide_bytes = 1 << 16;
  const i64 wide_count = count * value_bytes / wide;
  if (wide % value_bytes == 0 && reinterpret_cast<uintptr_t>(memory) % wide == 0 &&
      wide_count * wide >= least_wide_bytes) {
    FillWords<WideWord> words{{static_cast<WideWord*>(memory), wide_count}, {}};
    for (int at = 0; at < wide; at += value_bytes) memcpy(reinterpret_cast<u8*>(&words.value) + at, value, value_bytes);
    launch(device, wide_count, words);
    fill_bytes(device, static_cast<WideWord*>(memory) + wide_count, count % (wide / value_bytes), value, value_bytes);
  } else if (repeats_every(4) && reinterpret_cast<uintptr_t>(memory) % 4 == 0) {
    FillWords<u32> words{{static_cast<u32*>(memory), count * value_bytes / 4}, 0};
    memcpy(&words.value, value, 4);
    launch(device, words.words.size(), words);
  } else if (repeats_every(1)) {
    launch(device, pattern.bytes.size(), FillWords<u8>{pattern.bytes, pattern.pattern[0]});
  } else {
    launch(device, count, pattern);
  }
}

Buffer<i32> count_up(Device& device, int count) {
  Buffer<i32> values(device, count);
  launch(device, count, CountUp{values});
  return values;
}

Buffer<i32> exclusive_scan(Device& device, View<const i32> counts) {
  Buffer<i32> starts(device, counts.size64() + 1);
  starts.copy_from(counts);
  fill(device, starts.view().part(counts.size(), 1), 0);
  device.exclusive_scan(starts.view().data(), starts.view().data(), starts.size());
  return starts;
}

void stable_sort_by_key(Device& device, View<u64> keys, View<i32> values, int key_bits) {
  Device::require_not_recording();
  if (!keys.empty()) device.stable_sort(keys.data(), values.data(), keys.size(), key_bits);
}

Buffer<i32> indices_where(Device& device, View<const u8> flags) {
  const int runs = (flags.size() + flags_per_run - 1) / flags_per_run;
  Buffer<i32> counts(device, runs);
  launch(device, runs, CountFlagsInRun{flags, counts});
  const Buffer<i32> starts = exclusive_scan(device, counts);
  Buffer<i32> indices(device, starts.download_one(runs));
  launch(device, runs, ListFlagsInRun{flags, starts, indices});
  return indices;
}

ValueRange value_range(Device& device, View<const float> values) {
  Buffer<u32> ordered(device, std::vector<u32>{~0U, 0});
  launch(device, values.size(), FindValueRange{values, ordered});
  const auto ends = ordered.download();
  if (ends[0] > ends[1]) return {};
  return {from_ordered_bits(ends[0]), from_ordered_bits(ends[1])};
}

i64 Histogram::total() const { return std::accumulate(counts.begin(), counts.end(), i64{0}); }

float Histogram::quantile(double fraction) const {
  double wanted = fraction * static_cast<double>(total());
  for (size_t bin = 0; bin < counts.size(); ++bin) {
    const auto count = static_cast<double>(counts[bin]);
    if (count > 0 && wanted <= count)
      return range.low + static_cast<float>(static_cast<double>(bin) + wanted / count) * bin_width();
    wanted -= count;
  }
  return range.high;
}

Histogram histogram(Device& device, View<const float> values, ValueRange range, int bins, View<const u8> mask) {
  auto grouped = filled<i32>(device, i64{CountInBins::groups} * bins);
  const float bins_per_unit = range.high > range.low ? static_cast<float>(bins) / (range.high - range.low) : 0;
  launch(device, (values.size() + CountInBins::run - 1) / CountInBins::run,
         CountInBins{values, mask, range.low, bins_per_unit, bins, grouped});
  Histogram result{range, std::vector<i64>(bins)};
  const auto counts = grouped.download();
  for (size_t k = 0; k < counts.size(); ++k) result.counts[k % bins] += counts[k];
  return result;
}

}  // namespace gyrus
