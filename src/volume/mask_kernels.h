#pragma once

#include "volume/grid.h"

namespace gyrus {

template <class T>
struct MarkRange {
  View<const T> values;
  float low, high;
  View<u8> mask;
  GYRUS_HD void operator()(int i) const {
    const auto value = static_cast<float>(values[i]);
    mask[i] = static_cast<u8>(value >= low) & static_cast<u8>(value <= high);
  }
};
GYRUS_KERNEL(MarkRange<u8>);
GYRUS_KERNEL(MarkRange<i32>);
GYRUS_KERNEL(MarkRange<float>);

struct MarkLabels {
  View<const i32> labels;
  View<const u8> wanted;
  View<u8> mask;
  GYRUS_HD void operator()(int i) const {
    mask[i] = labels[i] >= 0 && labels[i] < wanted.size() ? wanted[labels[i]] : 0;
  }
};
GYRUS_KERNEL(MarkLabels);

struct CombineMasks {
  View<const u8> a, b;
  /// The results for: in both, only in a, only in b, in neither.
  u8 in_both, only_a, only_b, in_neither;
  View<u8> result;
  GYRUS_HD void operator()(int i) const {
    const u8 if_a = b[i] != 0 ? in_both : only_a;
    const u8 if_not_a = b[i] != 0 ? only_b : in_neither;
    result[i] = a[i] != 0 ? if_a : if_not_a;
  }
};
GYRUS_KERNEL(CombineMasks);

template <class T>
struct KeepInsideMask {
  View<const T> values;
  View<const u8> mask;
  T outside;
  View<T> result;
  GYRUS_HD void operator()(int i) const {
    const T value = values[i];
    result[i] = mask[i] != 0 ? value : outside;
  }
};
GYRUS_KERNEL(KeepInsideMask<u8>);
GYRUS_KERNEL(KeepInsideMask<i32>);
GYRUS_KERNEL(KeepInsideMask<float>);

struct MeasureMaskRow {
  static constexpr int sums = 4;
  Grid<const u8> mask;
  /// The lowest x, y and z, then the highest.
  View<i32> bounds;
  GYRUS_HD void operator()(int y, int z, int /*unused*/, Sums<sums>& total) const {
    int count = 0;
    int moment = 0;
    int first = mask.size.x;
    int last = -1;
    for (int x = 0; x < mask.size.x; ++x) {
      const bool inside = mask(x, y, z) != 0;
      count += inside ? 1 : 0;
      moment += inside ? x : 0;
      first = std::min(first, inside ? x : mask.size.x);
      last = std::max(last, inside ? x : -1);
    }
    if (count == 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      atomic_min(bounds[axis], Int3{first, y, z}[axis]);
      atomic_max(bounds[3 + axis], Int3{last, y, z}[axis]);
      total[axis] += Int3{moment, count * y, count * z}[axis];
    }
    total[3] += count;
  }
};
GYRUS_KERNEL(MeasureMaskRow);

struct MarkDifferences {
  View<const i32> a, b;
  View<u8> mask;
  GYRUS_HD void operator()(int i) const { mask[i] = a[i] != b[i] ? 1 : 0; }
};
GYRUS_KERNEL(MarkDifferences);

}  // namespace gyrus
