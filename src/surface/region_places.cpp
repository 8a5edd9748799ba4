#include "surface/region_places.h"

#include <map>

#include "volume/linear_solve.h"

namespace gyrus {
namespace {

using VerticesByRegion = std::map<int, std::vector<int>>;

/// About `wanted` of the vertices in all.
VerticesByRegion sample_of(const PlacedRegions& brain, int wanted) {
  const int count = static_cast<int>(brain.regions.size());
  VerticesByRegion vertices;
  for (int vertex = 0; vertex < count; vertex += std::max(count / wanted, 1)) {
    if (brain.regions[vertex] > 0) vertices[brain.regions[vertex]].push_back(vertex);
  }
  return vertices;
}

Vec3d middle_of(const std::vector<int>& vertices, std::span<const Vec3> places) {
  Vec3d total;
  for (const int vertex : vertices) total += places[vertex].as<double>();
  return total / static_cast<double>(vertices.size());
}

/// Reweighted, so that the regions which are sought do not bend it.
Affined robust_fit(const std::vector<std::pair<Vec3d, Vec3d>>& pairs) {
  constexpr double usual_misfit_mm = 6;
  Affined fit;
  for (int round = 0; round < 5; ++round) {
    AffineFitter fitter;
    for (const auto& [from, to] : pairs)
      fitter.add(from, to, round == 0 ? 1 : 1 / (1 + square(length(fit(from) - to) / usual_misfit_mm)));
    fit = fitter.solve();
  }
  return fit;
}

}  // namespace

StrayRegion most_stray_region(const PlacedRegions& own, const PlacedRegions& average) {
  // Up to a third of a sound region lies further than this, and over half of one that has slipped by a gyrus.
  constexpr float far_mm = 8;
  const VerticesByRegion ours = sample_of(own, 12000);
  const VerticesByRegion theirs = sample_of(average, 8000);
  std::vector<std::pair<Vec3d, Vec3d>> middles;
  for (const auto& [region, vertices] : theirs) {
    if (ours.contains(region))
      middles.emplace_back(middle_of(ours.at(region), own.places), middle_of(vertices, average.places));
  }
  const Affine to_average = robust_fit(middles).as<float>();
  StrayRegion worst;
  for (const auto& [region, targets] : theirs) {
    if (!ours.contains(region))
      return {region, 1, to_average.inverse()(middle_of(targets, average.places).as<float>()), true};
    const std::vector<int>& vertices = ours.at(region);
    StrayRegion stray{region};
    float furthest = 0;
    for (const int vertex : vertices) {
      const Vec3 place = to_average(own.places[vertex]);
      float nearest = 1e30F;
      for (const int target : targets) {
        const Vec3 gap = average.places[target] - place;
        nearest = std::min(nearest, dot(gap, gap));
      }
      if (nearest > square(far_mm)) stray.share += 1 / static_cast<double>(vertices.size());
      if (nearest > furthest) stray.place = own.places[vertex];
      furthest = std::max(furthest, nearest);
    }
    if (stray.share > worst.share) worst = stray;
  }
  return worst;
}

}  // namespace gyrus
