#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

/// Least squares for height = a x² + 2b xy + c y² over a tangent plane.
struct QuadricFit {
  /// The normal equations, by columns.
  Affine matrix{{}, {}, {}, {}};
  Vec3 right_side;

  GYRUS_HD void add(Vec3 p) {
    const Vec3 terms{p.x * p.x, 2 * p.x * p.y, p.y * p.y};
    matrix.x += terms * terms.x;
    matrix.y += terms * terms.y;
    matrix.z += terms * terms.z;
    right_side += terms * p.z;
  }

  GYRUS_HD void solve(float& mean, float& gaussian) const {
    const float size = matrix.x.x + matrix.y.y + matrix.z.z;
    mean = gaussian = 0;
    if (size < 1e-20F) return;
    // The ridge leaves flat whatever direction the points do not span.
    constexpr double ridge = 1e-5;
    Affined scaled = Affined::scaling(Vec3d{1, 1, 1} / size) * matrix.as<double>();
    for (int k = 0; k < 3; ++k) scaled.column(k)[k] += ridge;
    const Vec3 fit = scaled.inverse().linear(right_side.as<double>() / size).as<float>();
    mean = fit.x + fit.z;
    gaussian = 4 * (fit.x * fit.z - fit.y * fit.y);
  }
};

struct FitQuadrics {
  ListsView neighbourhoods;
  View<const Vec3> points, normals;
  View<float> mean, gaussian;
  GYRUS_HD void operator()(int vertex) const {
    const TangentFrame frame = frame_about(normals[vertex]);
    QuadricFit fit;
    for (const int other : neighbourhoods[vertex]) fit.add(frame.local(points[other] - points[vertex]));
    fit.solve(mean[vertex], gaussian[vertex]);
  }
};
GYRUS_KERNEL(FitQuadrics);

struct FitQuadricsAlongWalks {
  ListsView neighbours;
  View<const Vec3> points, normals;
  int steps, directions;
  View<float> mean, gaussian;
  GYRUS_HD void operator()(int vertex) const {
    const TangentFrame frame = frame_about(normals[vertex]);
    QuadricFit fit;
    for (int direction = 0; direction < directions; ++direction) {
      const float angle = static_cast<float>(2 * pi) * static_cast<float>(direction) / static_cast<float>(directions);
      const Vec3 heading = frame.x * std::cos(angle) + frame.y * std::sin(angle);
      for (int step = 0, here = vertex; step < steps; ++step) {
        const int next = farthest_along(here, heading);
        if (next == here) break;
        here = next;
        fit.add(frame.local(points[here] - points[vertex]));
      }
    }
    fit.solve(mean[vertex], gaussian[vertex]);
  }

  GYRUS_HD int farthest_along(int from, Vec3 heading) const {
    int best = from;
    float best_advance = dot(points[from], heading);
    for (const int other : neighbours[from]) {
      const float advance = dot(points[other], heading);
      best = advance > best_advance ? other : best;
      best_advance = std::max(advance, best_advance);
    }
    return best;
  }
};
GYRUS_KERNEL(FitQuadricsAlongWalks);

}  // namespace gyrus
