#pragma once

#include "mesh/geodesics.h"
#include "surface/elastic_types.h"

namespace gyrus {

/// Pairs of a vertex and a landmark. The map numbers its vertices so that the landmarks come first.
struct LandmarkPairs {
  View<const i32> original;
  View<const i32> start;
  View<const Reached> items;
  /// Misfits are weighed by their size, rounded off below this length.
  float softness;

  GYRUS_HD float weight(float misfit) const { return 1 / std::sqrt(misfit * misfit + softness * softness); }
};

/// Sums for the best scale, which is [0] / [1], and for the error at the last one, which is [2] / [3].
struct SumLandmarkMisfits {
  static constexpr int sums = 4;
  LandmarkPairs pairs;
  View<const Vec3> points;
  View<const double> last;
  GYRUS_HD void operator()(int vertex, Sums<4>& total) const {
    const auto scale = static_cast<float>(last[0] / last[1]);
    std::array<float, 4> own{1e-9F, 1e-9F, 0, 1e-9F};
    const int owner = pairs.original[vertex];
    for (int i = pairs.start[owner]; i < pairs.start[owner + 1]; ++i) {
      const Reached pair = pairs.items[i];
      const float distance = length(points[vertex] - points[pair.vertex]);
      const float misfit = distance - scale * pair.distance;
      own[0] += pairs.weight(misfit) * distance * distance;
      own[1] += pairs.weight(misfit) * distance * pair.distance;
      own[2] += std::abs(misfit);
      own[3] += scale * pair.distance;
    }
    for (int k = 0; k < sums; ++k) total[k] += own[k];
  }
};
GYRUS_KERNEL(SumLandmarkMisfits);

/// The pull of the summed absolute misfits, by iterative reweighting.
struct PullToLandmarkDistances {
  LandmarkPairs pairs;
  View<const Vec3> points;
  View<const double> scale_sums;
  float strength;
  View<Pull> pulls;
  GYRUS_HD void operator()(int vertex) const {
    const auto scale = static_cast<float>(scale_sums[0] / scale_sums[1]);
    const Vec3 here = points[vertex];
    Vec3 gradient;
    float weights = 0;
    const int owner = pairs.original[vertex];
    for (int i = pairs.start[owner], stop = pairs.start[owner + 1]; i < stop; ++i) {
      const Reached pair = pairs.items[i];
      const Vec3 away = here - points[pair.vertex];
      const float distance = length(away) + 1e-9F;
      const float misfit = distance - scale * pair.distance;
      const float weight = pairs.weight(misfit);
      gradient += away * (weight * misfit / distance);
      weights += weight;
    }
    // Each pair stiffens one of the plane's two directions.
    pulls[vertex] = {gradient * strength, 0.5F * weights * strength};
  }
};
GYRUS_KERNEL(PullToLandmarkDistances);

}  // namespace gyrus
