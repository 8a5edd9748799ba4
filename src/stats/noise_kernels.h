#pragma once

#include <bit>

#include "compute/random.h"
#include "stats/lanes.h"

namespace gyrus {

/// Of a positive normal number, to float precision. Unlike the library's, it and the next turn into SIMD code.
GYRUS_HD inline float inline_log(float value) {
  constexpr i32 root_of_half = 0x3F3504F3;
  const i32 exponent = (std::bit_cast<i32>(value) - root_of_half) >> 23;
  const auto near_one = std::bit_cast<float>(std::bit_cast<i32>(value) - exponent * (1 << 23));
  const float s = (near_one - 1) / (near_one + 1);
  const float q = s * s;
  return static_cast<float>(exponent) * 0.69314718F +
         s * (2 + q * (2.F / 3 + q * (2.F / 5 + q * (2.F / 7 + q * (2.F / 9)))));
}

/// Two standard normal draws from two uniform ones in [0, 1), by Box and Muller's method.
GYRUS_HD inline std::pair<float, float> normal_pair(float a, float b) {
  const float radius = std::sqrt(-2 * inline_log(1 - a));
  // Taylor's series are short for half the angle.
  const float half = static_cast<float>(pi) * (b - 0.5F);
  const float q = -half * half;
  const float sine =
      half * (1 + q * (1.F / 6 + q * (1.F / 120 + q * (1.F / 5040 + q * (1.F / 362880 + q * (1.F / 39916800))))));
  const float cosine =
      1 +
      q * (0.5F + q * (1.F / 24 + q * (1.F / 720 + q * (1.F / 40320 + q * (1.F / 3628800 + q * (1.F / 479001600.F))))));
  return {radius * (cosine - sine) * (cosine + sine), radius * 2 * sine * cosine};
}

/// Draws are keyed by the vertex or voxel number, so that they do not depend on the mask. One key gives two maps.
struct DrawNoiseMaps {
  View<const i32> points;
  u64 seed;
  i64 first_pair;
  /// Uniform in [low, low + width) if the width is positive.
  float low, width;
  Runs runs;
  MapsOut maps;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    for (int point = runs.begin(run); point < runs.end(run); ++point) {
      const u64 key = random_bits(seed, points[point]);
      constexpr int pairs = lane_count / 2;
      i32 high[pairs];
      i32 rest[pairs];
      for (int pair = 0; pair < pairs; ++pair) {
        const u64 bits = random_bits(key, first_pair + group * pairs + pair);
        high[pair] = static_cast<i32>(bits >> 40U);
        rest[pair] = static_cast<i32>(bits & 0xFFFFFFU);
      }
      Lanes& values = maps.lanes(point, group);
      for (int pair = 0; pair < pairs; ++pair) {
        const float a = static_cast<float>(high[pair]) * 0x1p-24F;
        const float b = static_cast<float>(rest[pair]) * 0x1p-24F;
        const auto [along, across] = normal_pair(a, b);
        values[2 * pair] = width > 0 ? low + width * a : along;
        values[2 * pair + 1] = width > 0 ? low + width * b : across;
      }
    }
  }
};
GYRUS_KERNEL(DrawNoiseMaps);

struct SumMapRuns {
  MapsIn maps;
  Runs runs;
  MapsOut totals, squares;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    Lanes total{};
    Lanes total_squares{};
    for (int point = runs.begin(run); point < runs.end(run); ++point) {
      total += maps.lanes(point, group);
      total_squares.add_product(maps.lanes(point, group), maps.lanes(point, group));
    }
    totals.lanes(run, group).set(total);
    squares.lanes(run, group).set(total_squares);
  }
};
GYRUS_KERNEL(SumMapRuns);

/// Point 0 of `scaling` gets each map's factor, and point 1 what to add after it.
struct FindMapScaling {
  MapsIn totals, squares;
  Runs runs;
  MapsOut scaling;
  GYRUS_HD void operator()(int map) const {
    double mean = 0;
    double mean_square = 0;
    for (int run = 0; run < runs.count(); ++run) {
      mean += totals(run, map);
      mean_square += squares(run, map);
    }
    mean /= runs.points;
    const double variance = mean_square / runs.points - mean * mean;
    const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
    scaling(0, map) = static_cast<float>(factor);
    scaling(1, map) = static_cast<float>(-mean * factor);
  }
};
GYRUS_KERNEL(FindMapScaling);

struct ScaleMaps {
  MapsIn scaling;
  Runs runs;
  MapsOut maps;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    for (int point = runs.begin(run); point < runs.end(run); ++point) {
      Lanes value;
      value.set(scaling.lanes(1, group));
      value.add_product(maps.lanes(point, group), scaling.lanes(0, group));
      maps.lanes(point, group).set(value);
    }
  }
};
GYRUS_KERNEL(ScaleMaps);

struct AddSquaredMaps {
  MapsIn maps;
  Runs runs;
  MapsOut squares;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    for (int point = runs.begin(run); point < runs.end(run); ++point)
      squares.lanes(point, group).add_product(maps.lanes(point, group), maps.lanes(point, group));
  }
};
GYRUS_KERNEL(AddSquaredMaps);

/// t from the effect, or F from its sum of squares if it has several rows.
GYRUS_HD inline float test_statistic(float effect, float residual_squares, int rows, float dof) {
  const float precision = dof / residual_squares;
  return rows == 1 ? effect * std::sqrt(precision) : effect * precision / static_cast<float>(rows);
}

struct DivideEffectByResiduals {
  MapsIn residual_squares;
  int rows;
  float dof;
  MapsOut effects;
  GYRUS_HD void operator()(int map, int point, int /*unused*/) const {
    effects(point, map) = test_statistic(effects(point, map), residual_squares(point, map), rows, dof);
  }
};
GYRUS_KERNEL(DivideEffectByResiduals);

struct CopyIntoMap {
  View<const float> values;
  MapsOut maps;
  int map;
  GYRUS_HD void operator()(int point) const { maps(point, map) = values[point]; }
};
GYRUS_KERNEL(CopyIntoMap);

}  // namespace gyrus
