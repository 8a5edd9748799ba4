#pragma once

#include "compute/random.h"
#include "stats/lanes.h"

namespace gyrus {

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
      Lanes values;
      for (int lane = 0; lane < lane_count; lane += 2) {
        const u64 bits = random_bits(key, first_pair + (group * lane_count + lane) / 2);
        const float a = static_cast<float>(static_cast<i32>(bits >> 40U)) * 0x1p-24F;
        const float b = static_cast<float>(static_cast<i32>(bits & 0xFFFFFFU)) * 0x1p-24F;
        const float radius = std::sqrt(-2 * std::log(1 - a));
        const float angle = static_cast<float>(2 * pi) * (b - 0.5F);
        const float along = radius * std::cos(angle);
        const float across = radius * std::sin(angle);
        values[lane] = width > 0 ? low + width * a : along;
        values[lane + 1] = width > 0 ? low + width * b : across;
      }
      maps.lanes(point, group).set(values);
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
