#pragma once

#include "mesh/lists.h"
#include "volume/grid.h"

namespace gyrus {

struct ShellRays {
  static constexpr float step = 0.5F, shortest = 5, longest = 250;
  Grid<const float> image;
  Affine to_voxels;
  View<const Vec3> directions;
  GYRUS_HD float at(int ray, float radius) const { return image.linear(to_voxels(directions[ray] * radius)); }
};

struct FindOutermostCrossing {
  ShellRays rays;
  float level;
  View<float> radii;
  GYRUS_HD void operator()(int ray) const {
    float radius = ShellRays::longest;
    while (radius > ShellRays::shortest && rays.at(ray, radius) < level) radius -= ShellRays::step;
    radii[ray] = radius + ShellRays::step / 2;
  }
};
GYRUS_KERNEL(FindOutermostCrossing);

struct FindFirstDarkEdge {
  ShellRays rays;
  View<const float> start;
  float level, reach;
  View<float> radii;
  GYRUS_HD void operator()(int ray) const {
    float lowest = rays.at(ray, start[ray]);
    radii[ray] = start[ray];
    for (int k = 1; static_cast<float>(k) * ShellRays::step <= reach && lowest >= level; ++k) {
      const float radius = start[ray] + static_cast<float>(k) * ShellRays::step;
      const float value = rays.at(ray, radius);
      if (value > lowest + 0.3F * level) break;
      if (value < lowest) radii[ray] = radius;
      lowest = std::min(lowest, value);
    }
  }
};
GYRUS_KERNEL(FindFirstDarkEdge);

struct TrimShellSpikes {
  ListsView neighbours;
  View<const float> radii;
  float allowed;
  View<float> trimmed;
  GYRUS_HD void operator()(int vertex) const {
    // The median is the lowest radius that more than half of the neighbours do not exceed.
    float median = ShellRays::longest;
    for (const int candidate : neighbours[vertex]) {
      int not_above = 0;
      for (const int other : neighbours[vertex]) not_above += radii[other] <= radii[candidate] ? 1 : 0;
      if (2 * not_above > neighbours[vertex].size()) median = std::min(median, radii[candidate]);
    }
    trimmed[vertex] = std::min(radii[vertex], median + allowed);
  }
};
GYRUS_KERNEL(TrimShellSpikes);

struct StretchShell {
  ListsView neighbours;
  View<const float> radii;
  View<float> stretched;
  GYRUS_HD void operator()(int vertex) const {
    float total = 0;
    for (const int other : neighbours[vertex]) total += 1 / radii[other];
    // On a plane it is the inverse radius that is nearly linear, so this mean does not swell a flat part.
    stretched[vertex] = std::max(radii[vertex], static_cast<float>(neighbours[vertex].size()) / total);
  }
};
GYRUS_KERNEL(StretchShell);

struct OffsetShell {
  View<const Vec3> directions, normals;
  View<const float> radii, inner;
  float distance, gap;
  View<float> moved;
  GYRUS_HD void operator()(int vertex) const {
    const float slant = 1 / std::max(dot(directions[vertex], normals[vertex]), 0.5F);
    const float least = inner.empty() ? 1 : inner[vertex] + gap;
    moved[vertex] = std::max(radii[vertex] + distance * slant, least);
  }
};
GYRUS_KERNEL(OffsetShell);

struct PlaceShellPoints {
  View<const Vec3> directions;
  View<const float> radii;
  View<Vec3> points;
  GYRUS_HD void operator()(int vertex) const { points[vertex] = directions[vertex] * radii[vertex]; }
};
GYRUS_KERNEL(PlaceShellPoints);

}  // namespace gyrus
