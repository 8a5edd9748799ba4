#include "surface/morphometry.h"

#include <numeric>

namespace gyrus {

std::vector<float> area_ratios(const Mesh& mesh, const std::vector<Vec3>& original, const std::vector<Vec3>& mapped) {
  const std::vector<float> before = vertex_areas(mesh, Buffer<Vec3>(mesh.device(), original)).download();
  std::vector<float> ratios = vertex_areas(mesh, Buffer<Vec3>(mesh.device(), mapped)).download();
  const auto scale = static_cast<float>(std::accumulate(before.begin(), before.end(), 0.) /
                                        std::accumulate(ratios.begin(), ratios.end(), 1e-20));
  for (size_t vertex = 0; vertex < ratios.size(); ++vertex) ratios[vertex] *= scale / std::max(before[vertex], 1e-5F);
  return ratios;
}

void RegionMeasures::add(const VertexMeasures& vertex) {
  ++vertices_;
  area_ += vertex.area;
  volume_ += vertex.volume;
  thickness_ += vertex.thickness;
  squared_thickness_ += square<double>(vertex.thickness);
  mean_curvature_ += vertex.area * std::abs(vertex.mean_curvature);
  gaussian_curvature_ += vertex.area * std::abs(vertex.gaussian_curvature);
  folding_ += vertex.area * principal_curvatures(vertex.mean_curvature, vertex.gaussian_curvature).folding();
  positive_gaussian_ += vertex.area * std::max(vertex.gaussian_curvature, 0.F);
}

double RegionMeasures::thickness_deviation() const {
  return std::sqrt(std::max(squared_thickness_ / std::max(vertices_, 1) - square(mean_thickness()), 0.));
}

MapSummary summarise(const std::vector<float>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.) / count;
  double squares = 0;
  for (const float value : values) squares += square(value - mean);
  return {mean, std::sqrt(squares / count)};
}

void clip_to_quantile(std::vector<float>& values, double share) {
  std::vector<float> ranked = values;
  const auto limit = ranked.begin() + static_cast<i64>(share * static_cast<double>(ranked.size() - 1));
  std::ranges::nth_element(ranked, limit, {}, [](float value) { return std::abs(value); });
  for (float& value : values) value = std::clamp(value, -std::abs(*limit), std::abs(*limit));
}

}  // namespace gyrus
