#pragma once

#include "compute/launch.h"

namespace gyrus {

void fill_bytes(Device& device, void* memory, i64 count, const void* value, int value_bytes);

template <class T>
void fill(Device& device, View<T> values, Same<T> value) {
  static_assert(sizeof(T) <= 64);
  fill_bytes(device, values.data(), values.size64(), &value, sizeof value);
}

template <class T>
void fill(Buffer<T>& values, Same<T> value) {
  if (!values.empty()) fill(values.device(), values.view(), value);
}

template <class T>
Buffer<T> filled(Device& device, i64 count, Same<T> value = {}) {
  Buffer<T> values(device, count);
  fill(values, value);
  return values;
}

/// 0, 1, 2, ...
Buffer<i32> count_up(Device& device, int count);

/// One element longer than `counts`: the sum of those before each, and last the total.
Buffer<i32> exclusive_scan(Device& device, View<const i32> counts);

/// Sorts both by the lowest `key_bits` of the keys. Equal keys keep their order.
void stable_sort_by_key(Device& device, View<u64> keys, View<i32> values, int key_bits = 64);

/// The indices of the non-zero flags, ascending.
Buffer<i32> indices_where(Device& device, View<const u8> flags);

struct ValueRange {
  float low = 0;
  float high = 0;
};

/// Of the finite values; zeros if there are none.
ValueRange value_range(Device& device, View<const float> values);

struct Histogram {
  ValueRange range;
  std::vector<i64> counts;

  float bin_width() const { return (range.high - range.low) / static_cast<float>(counts.size()); }
  float centre(int bin) const { return range.low + (static_cast<float>(bin) + 0.5F) * bin_width(); }
  i64 total() const;
  /// The value below which `fraction` of the counts lie.
  float quantile(double fraction) const;
};

/// Of the finite values where `mask` is non-zero (all, if it is empty). Those outside the range go to its end bins.
Histogram histogram(Device& device, View<const float> values, ValueRange range, int bins, View<const u8> mask = {});

}  // namespace gyrus
