#pragma once

#include <functional>
#include <vector>

#include "compute/device.h"

namespace gyrus::test {

/// The ordinary CPU back end, for tests that compare nothing.
Device& cpu();

/// How far the GPU's numbers may lie from the CPU's.
struct Tolerance {
  double absolute = 0;
  /// The share of them that may lie further, for results with thresholds or ties.
  double outlier_share = 0;
};

/// Runs `body` on the CPU with several threads, on the CPU in shuffled order, and on the GPU if there is one.
/// `body` checks its result against the known answer, and returns numbers that stand for it: the CPU's must be
/// identical, and the GPU's within the tolerance.
void on_every_back_end(Tolerance tolerance, const std::function<std::vector<double>(Device&)>& body);

template <class T>
std::vector<double> numbers(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

template <class T>
std::vector<double> numbers(const std::vector<Vector3<T>>& points) {
  std::vector<double> values;
  for (const Vector3<T>& p : points)
    values.insert(values.end(), {static_cast<double>(p.x), static_cast<double>(p.y), static_cast<double>(p.z)});
  return values;
}

}  // namespace gyrus::test
