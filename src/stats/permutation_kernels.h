#pragma once

#include "stats/noise_kernels.h"

namespace gyrus {

/// Takes the orthonormal rows of `removed` out of each point's values, and scales what is left to unit length.
struct NormaliseSubjects {
  View<const double> removed;
  int subjects;
  MapsOut data;
  GYRUS_HD void operator()(int point) const {
    for (i64 first = 0; first < removed.size64(); first += subjects) {
      double share = 0;
      for (int i = 0; i < subjects; ++i) share += removed[first + i] * data(point, i);
      for (int i = 0; i < subjects; ++i)
        data(point, i) = static_cast<float>(data(point, i) - share * removed[first + i]);
    }
    double squares = 0;
    for (int i = 0; i < subjects; ++i) squares += square(double{data(point, i)});
    const double factor = squares > 0 ? 1 / std::sqrt(squares) : 0;
    for (int i = 0; i < subjects; ++i) data(point, i) = static_cast<float>(data(point, i) * factor);
  }
};
GYRUS_KERNEL(NormaliseSubjects);

/// `designs` has a point for each column and (padded) subject, and a map for each shuffle.
struct ShuffleDesigns {
  View<const double> basis;
  View<const i32> shuffles;
  int subjects, padded_subjects;
  MapsOut designs;
  GYRUS_HD void operator()(int map, int subject, int column) const {
    const int row = shuffles[i64{map} * subjects + subject];
    const auto value = static_cast<float>(basis[i64{column} * subjects + (row < 0 ? ~row : row)]);
    designs(column * padded_subjects + subject, map) = row < 0 ? -value : value;
  }
};
GYRUS_KERNEL(ShuffleDesigns);

/// A matrix product and the statistic in one. The data have unit length and the designs orthonormal columns, the
/// effect's first, so the residual sum of squares is what the squared products leave of 1.
struct TestShuffledDesigns {
  /// Their products fill the CPU's vector registers.
  static constexpr int tile_points = 6;
  static constexpr int subjects_at_once = 4;
  struct alignas(16) Subjects {
    float values[subjects_at_once];
  };

  MapsIn data, designs;
  int points, padded_subjects, columns, rows;
  float dof;
  MapsOut statistics;

  GYRUS_HD void multiply(int group, int first_point, int column, Lanes* products) const {
    const Subjects* values[tile_points];
    for (int p = 0; p < tile_points; ++p)
      values[p] = reinterpret_cast<const Subjects*>(&data(std::min(first_point + p, points - 1), 0));
    for (int i = 0; i < padded_subjects / subjects_at_once; ++i) {
      for (int k = 0; k < subjects_at_once; ++k) {
        Lanes design;
        design.set(designs.lanes(column * padded_subjects + i * subjects_at_once + k, group));
        for (int p = 0; p < tile_points; ++p) products[p].add_product(design, values[p][i].values[k]);
      }
    }
  }

  GYRUS_HD void operator()(int group, int tile, int /*unused*/) const {
    const int first_point = tile * tile_points;
    Lanes effect[tile_points]{};
    Lanes explained[tile_points]{};
    for (int column = 0; column < columns; ++column) {
      Lanes products[tile_points]{};
      multiply(group, first_point, column, products);
      for (int p = 0; p < tile_points; ++p) {
        explained[p].add_product(products[p], products[p]);
        if (column == rows - 1) effect[p].set(explained[p]);
        if (column == 0 && rows == 1) effect[p].set(products[p]);
      }
    }
    for (int p = 0; p < tile_points; ++p) {
      Lanes result;
      for (int lane = 0; lane < lane_count; ++lane)
        result[lane] = test_statistic(effect[p][lane], std::max(1 - explained[p][lane], 1e-7F), rows, dof);
      if (first_point + p < points) statistics.lanes(first_point + p, group).set(result);
    }
  }
};
GYRUS_KERNEL(TestShuffledDesigns);

/// Moves each subject's values to its row of the design, which is the same as bringing it that row.
struct ShuffleSubjects {
  MapsIn data;
  View<const i32> shuffle;
  MapsOut shuffled;
  GYRUS_HD void operator()(int subject, int point, int /*unused*/) const {
    const int row = shuffle[subject];
    shuffled(point, row < 0 ? ~row : row) = row < 0 ? -data(point, subject) : data(point, subject);
  }
};
GYRUS_KERNEL(ShuffleSubjects);

}  // namespace gyrus
