// Moving a surface towards its targets while keeping it smooth and evenly meshed.
#pragma once

#include "mesh/point_grid.h"

namespace gyrus {

/// A vertex's aim for one round, as heights along its normal.
struct NormalAim {
  float target, lowest, highest;
};

/// Limits each move to the round's stride, and to its share of the room between it and a sheet that faces it.
struct LimitAims {
  PointGridView grid;
  View<const Vec3> points, normals;
  View<const float> offsets;
  float stride, clearance;
  View<NormalAim> aims;

  GYRUS_HD void operator()(int v) const {
    const Vec3 p = points[v];
    const Vec3 normal = normals[v];
    const float way = offsets[v] < -0.1F ? -1 : 1;
    const float wanted = std::min(std::abs(offsets[v]), stride);
    const int facing = grid.nearest(p + normal * (way * wanted), wanted + 0.8F,
                                    [&](const IndexedPoint& other) {
                                      return dot(normals[other.index], normal) < -0.3F &&
                                             way * dot(other.position - p, normal - normals[other.index]) > 0;
                                    })
                           .index;
    float room = stride;
    if (facing >= 0)
      room = std::min(room, (way * dot(points[facing] - p, normalized(normal - normals[facing])) - clearance) / 2);
    const float height = dot(p, normal);
    const float lowest = way > 0 ? -stride : -room;
    const float highest = way > 0 ? room : stride;
    aims[v] = {height + std::clamp(offsets[v], lowest, highest), height + lowest, height + highest};
  }
};
GYRUS_KERNEL(LimitAims);

struct FindUmbrellaVectors {
  ListsView neighbours;
  View<const Vec3> points;
  View<Vec3> umbrellas;
  GYRUS_HD void operator()(int v) const {
    Vec3 total;
    for (const int other : neighbours[v]) total += points[other] - points[v];
    umbrellas[v] = total / static_cast<float>(std::max(neighbours[v].size(), 1));
  }
};
GYRUS_KERNEL(FindUmbrellaVectors);

/// The shares of a step. `bending` resists changes of curvature, and so, unlike `tension`, does not shrink the folds.
struct Stiffness {
  float pull, bending, tension, spacing;
};

struct RelaxTowardsAims {
  ListsView neighbours;
  View<const Vec3> umbrellas, normals;
  View<const NormalAim> aims;
  View<const u8> movable;
  Stiffness stiffness;
  View<Vec3> points;

  GYRUS_HD void operator()(int v) const {
    if (movable[v] == 0) return;
    Vec3 around;
    for (const int other : neighbours[v]) around += umbrellas[other];
    around = around / static_cast<float>(std::max(neighbours[v].size(), 1));
    const Vec3 normal = normals[v];
    const float height = dot(points[v], normal);
    const float sag = dot(umbrellas[v], normal);
    const float wanted = height + stiffness.pull * (aims[v].target - height) +
                         stiffness.bending * (sag - dot(around, normal)) + stiffness.tension * sag;
    points[v] += normal * (std::clamp(wanted, aims[v].lowest, aims[v].highest) - height) +
                 (umbrellas[v] - normal * sag) * stiffness.spacing;
  }
};
GYRUS_KERNEL(RelaxTowardsAims);

/// Follows the white vertex nearest to each pial vertex as that slides, and keeps the pial vertex above it.
struct KeepAboveWhite {
  ListsView neighbours;
  View<const Vec3> white, white_normals;
  View<const u8> movable;
  View<i32> anchors;
  View<Vec3> points;
  View<float> depths;
  GYRUS_HD void operator()(int v) const {
    if (movable[v] == 0) return;
    const Vec3 p = points[v];
    int anchor = anchors[v];
    float best = length_squared(p - white[anchor]);
    for (int from = -1; from != anchor;) {
      from = anchor;
      for (const int other : neighbours[from]) {
        const float squared = length_squared(p - white[other]);
        if (squared >= best) continue;
        best = squared;
        anchor = other;
      }
    }
    anchors[v] = anchor;
    depths[v] = std::sqrt(best);
    if (best < 1)
      points[v] += white_normals[anchor] * std::max(0.F, 0.1F - dot(p - white[anchor], white_normals[anchor]));
  }
};
GYRUS_KERNEL(KeepAboveWhite);

/// The cortex thins out towards the vertices that stay on the white surface.
struct TaperDepths {
  View<float> depths;
  float most_mm;
  GYRUS_HD void operator()(int v) const { depths[v] = most_mm * std::clamp(2 * depths[v] - 0.9F, 0.05F, 1.F); }
};
GYRUS_KERNEL(TaperDepths);

}  // namespace gyrus
