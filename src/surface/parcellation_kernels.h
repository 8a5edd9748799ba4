#pragma once

#include "compute/kernel.h"
#include "mesh/lists.h"

namespace gyrus {

/// A vertex's candidate regions, and how likely each is.
struct alignas(16) RegionOdds {
  std::array<i32, 4> regions;
  std::array<float, 4> shares;
};

/// One step of diffusion that is tied to the atlas's shares and hardly crosses the floor of a sulcus.
struct DiffuseRegionShares {
  View<const i32> doubtful;
  ListsView neighbours;
  View<const float> conductances;
  View<const RegionOdds> prior, before;
  float prior_weight;
  View<RegionOdds> after;
  GYRUS_HD void operator()(int index) const {
    const int vertex = doubtful[index];
    RegionOdds own = prior[vertex];
    float total = prior_weight;
    for (float& share : own.shares) share *= prior_weight;
    for (const int other : neighbours[vertex]) {
      const float weight = std::min(conductances[vertex], conductances[other]);
      const RegionOdds& theirs = before[other];
      for (int j = 0; j < 4; ++j) {
        for (int k = 0; k < 4; ++k)
          own.shares[k] += own.regions[k] == theirs.regions[j] ? weight * theirs.shares[j] : 0;
      }
      total += weight;
    }
    for (float& share : own.shares) share /= total;
    after[vertex] = own;
  }
};
GYRUS_KERNEL(DiffuseRegionShares);

struct FindRegionConductances {
  View<const float> curvature;
  View<const u8> is_cortex;
  float sharpness;
  View<float> conductances;
  GYRUS_HD void operator()(int vertex) const {
    const bool open = is_cortex.empty() || is_cortex[vertex] != 0;
    conductances[vertex] = open ? std::exp(-sharpness * std::max(curvature[vertex], 0.F)) : 0;
  }
};
GYRUS_KERNEL(FindRegionConductances);

}  // namespace gyrus
