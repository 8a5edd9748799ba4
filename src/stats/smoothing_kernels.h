#pragma once

#include "mesh/lists.h"
#include "stats/lanes.h"

namespace gyrus {

/// With `shares`, each sum is multiplied by its own instead of being divided by the count.
struct AverageMapsWithNeighbours {
  ListsView neighbours;
  MapsIn from, shares;
  Runs runs;
  MapsOut to;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    for (int point = runs.begin(run); point < runs.end(run); ++point) {
      const IndexRange others = neighbours[point];
      Lanes total;
      total.set(from.lanes(point, group));
      // Nearly all of an icosphere's vertices have six, and a known count lets their loads overlap.
      if (others.size() == 6) {
        for (int k = 0; k < 6; ++k) total += from.lanes(others.first[k], group);
      } else {
        for (const int other : others) total += from.lanes(other, group);
      }
      if (shares) {
        total *= shares.lanes(point, group);
      } else {
        total *= others.size() == 6 ? 1.F / 7 : 1.F / static_cast<float>(others.size() + 1);
      }
      to.lanes(point, group).set(total);
    }
  }
};

#ifdef __CUDACC__
/// A block takes a whole patch of points, so that most neighbours come from its multiprocessor's own cache.
static __global__ void __launch_bounds__(512)
    average_patches(const __grid_constant__ AverageMapsWithNeighbours kernel, Runs patches) {
  for (int run = patches.begin(blockIdx.x) + threadIdx.y; run < patches.end(blockIdx.x); run += blockDim.y)
    kernel(threadIdx.x, run, 0);
}

inline void launch_average_patches(const void* kernel, Int3 extent, double* /*totals*/) {
  constexpr int threads = 512;
  const Runs patches{extent.y, 256};
  average_patches<<<patches.count(), dim3(extent.x, threads / extent.x), 0, cudaStreamPerThread>>>(
      *static_cast<const AverageMapsWithNeighbours*>(kernel), patches);
}
#endif
GYRUS_TUNED_KERNEL(launch_average_patches, AverageMapsWithNeighbours);

struct ShareAmongNonZeros {
  ListsView neighbours;
  MapsIn maps;
  MapsOut shares;
  GYRUS_HD void operator()(int map, int point, int /*unused*/) const {
    int count = 1;
    for (const int other : neighbours[point]) count += maps(other, map) != 0 ? 1 : 0;
    shares(point, map) = maps(point, map) != 0 ? 1.F / static_cast<float>(count) : 0;
  }
};
GYRUS_KERNEL(ShareAmongNonZeros);

/// Without `sources` each point is its own; one of -1 gives zero. The result is divided by the first of `divisors`.
struct CopyMapPoints {
  MapsIn from;
  View<const i32> sources;
  MapsIn divisors;
  Runs runs;
  MapsOut to;
  GYRUS_HD void operator()(int group, int run, int /*unused*/) const {
    for (int point = runs.begin(run); point < runs.end(run); ++point) {
      const int source = sources.empty() ? point : sources[point];
      Lanes value{};
      if (source >= 0) value.set(from.lanes(source, group));
      if (divisors) value *= 1 / divisors(source, 0);
      to.lanes(point, group).set(value);
    }
  }
};
GYRUS_KERNEL(CopyMapPoints);

/// For each item of the lists, the uncentred correlation across the maps; NaN if either point is all zero.
struct CorrelateWithNeighbours {
  ListsView neighbours;
  MapsIn maps;
  int groups;
  View<float> correlations;

  GYRUS_HD double product(int a, int b) const {
    Lanes products{};
    for (int group = 0; group < groups; ++group) products.add_product(maps.lanes(a, group), maps.lanes(b, group));
    double total = 0;
    for (int lane = 0; lane < lane_count; ++lane) total += products[lane];
    return total;
  }

  GYRUS_HD void operator()(int point) const {
    const double own = product(point, point);
    for (int i = neighbours.start[point]; i < neighbours.start[point + 1]; ++i) {
      const int other = neighbours.items[i];
      correlations[i] = static_cast<float>(product(point, other) / std::sqrt(own * product(other, other)));
    }
  }
};
GYRUS_KERNEL(CorrelateWithNeighbours);

}  // namespace gyrus
