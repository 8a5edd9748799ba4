#include "surface/unfold.h"

#include <map>

#include "surface/elastic_types.h"
#include "surface/sphere.h"

namespace gyrus {
namespace {

constexpr MapDomain domain{standard_sphere_radius};

using FarEdges = std::vector<std::array<int, 2>>;

/// Raises the lowest triangle of a fan by subgradient steps (after Freitag and Plassmann 2000).
Vec3 clearest_place(Vec3 apex, const FarEdges& fan, const std::vector<Vec3>& points) {
  Vec3 best = apex;
  float best_height = -standard_sphere_radius;
  float step = 0.25F * length(points[fan[0][0]] - points[fan[0][1]]);
  for (int attempt = 0; attempt < 60; ++attempt) {
    const auto height = [&](std::array<int, 2> edge) {
      return domain.double_area(apex, points[edge[0]], points[edge[1]]) /
             (length(points[edge[0]] - points[edge[1]]) + 1e-12F);
    };
    const std::array<int, 2> lowest = std::ranges::min(fan, {}, height);
    if (height(lowest) > best_height) {
      best = apex;
      best_height = height(lowest);
    }
    apex = domain.project(apex +
                          normalized(domain.double_area_gradient(apex, points[lowest[0]], points[lowest[1]])) * step);
    step *= 0.9F;
  }
  return best;
}

bool nudge_until_unfolded(std::span<const Int3> faces, std::vector<Vec3>& points) {
  constexpr int most_rounds = 30;
  for (int round = 0; round < most_rounds; ++round) {
    const std::vector<int> folded = folded_on_sphere(faces, points);
    if (folded.empty()) return true;
    std::vector<bool> moves(points.size());
    for (const int face : folded) moves[faces[face].x] = moves[faces[face].y] = moves[faces[face].z] = true;
    std::map<int, FarEdges> fans;
    for (const Int3& face : faces) {
      for (int k = 0; k < 3; ++k) {
        if (moves[face[k]]) fans[face[k]].push_back({face[(k + 1) % 3], face[(k + 2) % 3]});
      }
    }
    for (const auto& [vertex, fan] : fans) points[vertex] = clearest_place(points[vertex], fan, points);
  }
  return false;
}

}  // namespace

std::vector<Vec3> unfolded_between(std::span<const Int3> faces, const std::vector<Vec3>& start,
                                   const std::vector<Vec3>& goal) {
  constexpr int retreats = 10;
  const std::vector<int> excused = folded_on_sphere(faces, start);
  std::vector<Int3> guarded;
  for (size_t face = 0; face < faces.size(); ++face) {
    if (!std::ranges::binary_search(excused, static_cast<int>(face))) guarded.push_back(faces[face]);
  }
  for (int retreat = 0; retreat < retreats; ++retreat) {
    std::vector<Vec3> points = goal;
    const float share = static_cast<float>(retreat) / retreats;
    for (size_t i = 0; i < points.size(); ++i) points[i] = domain.project(goal[i] + (start[i] - goal[i]) * share);
    if (nudge_until_unfolded(guarded, points)) return points;
  }
  return start;
}

}  // namespace gyrus
