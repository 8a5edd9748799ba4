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

/// Returns the faces that are still folded.
std::vector<int> nudge(std::span<const Int3> faces, std::vector<Vec3>& points) {
  constexpr int most_rounds = 3;
  for (int round = 0;; ++round) {
    std::vector<int> folded = folded_on_sphere(faces, points);
    if (folded.empty() || round == most_rounds) return folded;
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
}

/// A part of the starting sphere.
struct Disc {
  Vec3 centre;
  float radius;
};

/// Replaces the warp in the disc by the nearest linear map, which cannot fold a face, and fades that out around it.
void straighten(Disc disc, const std::vector<Vec3>& start, std::vector<Vec3>& points) {
  std::vector<size_t> near;
  Affined spread{{}, {}, {}, {}}, moments = spread;
  for (size_t i = 0; i < start.size(); ++i) {
    if (length_squared(start[i] - disc.centre) >= square(2 * disc.radius)) continue;
    near.push_back(i);
    for (int k = 0; k < 3; ++k) {
      spread.column(k) += start[i].as<double>() * start[i][k];
      moments.column(k) += points[i].as<double>() * start[i][k];
    }
  }
  if (!(spread.determinant() > 0 && moments.determinant() > 0)) return;
  const Affined linear = moments * spread.inverse();
  for (const size_t i : near) {
    const float out = std::clamp(length(start[i] - disc.centre) / disc.radius - 1, 0.F, 1.F);
    const Vec3 straight = domain.project(linear(start[i].as<double>()).as<float>());
    points[i] = domain.project(straight + (points[i] - straight) * (out * out * (3 - 2 * out)));
  }
}

/// Enlarges the discs that have a folded face in reach, and gives each other such face a disc.
void cover(std::vector<Disc>& discs, const std::vector<Triangle>& folded) {
  constexpr float least_radius_mm = 2, growth = 1.5F;
  const auto reaches = [](Disc disc, const Triangle& face) { return length(face.a - disc.centre) < 2 * disc.radius; };
  for (Disc& disc : discs) {
    if (std::ranges::any_of(folded, [&](const Triangle& face) { return reaches(disc, face); })) disc.radius *= growth;
  }
  for (const Triangle& face : folded) {
    if (std::ranges::any_of(discs, [&](Disc disc) { return reaches(disc, face); })) continue;
    discs.push_back({(face.a + face.b + face.c) / 3.F, std::max(length(face.high() - face.low()), least_radius_mm)});
  }
  std::ranges::stable_sort(discs, {}, &Disc::radius);
}

}  // namespace

std::vector<Vec3> unfolded_between(std::span<const Int3> faces, const std::vector<Vec3>& start,
                                   const std::vector<Vec3>& goal) {
  // By then a disc has grown over the whole sphere.
  constexpr int most_attempts = 14;
  const std::vector<int> excused = folded_on_sphere(faces, start);
  std::vector<Int3> guarded;
  for (size_t face = 0; face < faces.size(); ++face) {
    if (!std::ranges::binary_search(excused, static_cast<int>(face))) guarded.push_back(faces[face]);
  }
  std::vector<Disc> discs;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::vector<Vec3> points = goal;
    for (const Disc disc : discs) straighten(disc, start, points);
    std::vector<Triangle> folded;
    for (const int face : nudge(guarded, points))
      folded.push_back({start[guarded[face].x], start[guarded[face].y], start[guarded[face].z]});
    if (folded.empty()) return points;
    cover(discs, folded);
  }
  return start;
}

}  // namespace gyrus
