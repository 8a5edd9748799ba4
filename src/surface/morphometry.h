// Measures of cortex by vertex and by region.
#pragma once

#include "mesh/curvature.h"

namespace gyrus {

/// Each vertex's share of the mapped surface's area over its share of the original's.
std::vector<float> area_ratios(const Mesh& mesh, const std::vector<Vec3>& original, const std::vector<Vec3>& mapped);

/// One vertex's part in the regional table.
struct VertexMeasures {
  float area, volume, thickness, mean_curvature, gaussian_curvature;
};

/// Totals over a set of vertices.
class RegionMeasures {
 public:
  void add(const VertexMeasures& vertex);

  int vertices() const { return vertices_; }
  double area() const { return area_; }
  double volume() const { return volume_; }
  double mean_thickness() const { return thickness_ / std::max(vertices_, 1); }
  double thickness_deviation() const;
  /// Integrals of the magnitude, which FreeSurfer's tables divide by the number of vertices and not by the area.
  double mean_curvature() const { return mean_curvature_ / std::max(vertices_, 1); }
  double gaussian_curvature() const { return gaussian_curvature_ / std::max(vertices_, 1); }
  /// Van Essen and Drury's (1997): a ridge one diameter long has folding 1/2, and a sphere has intrinsic curvature 1.
  double folding_index() const { return folding_ / (4 * pi); }
  double intrinsic_curvature_index() const { return positive_gaussian_ / (4 * pi); }

 private:
  int vertices_ = 0;
  double area_ = 0, volume_ = 0, thickness_ = 0, squared_thickness_ = 0;
  double mean_curvature_ = 0, gaussian_curvature_ = 0, folding_ = 0, positive_gaussian_ = 0;
};

struct MapSummary {
  double mean = 0, deviation = 0;
};

MapSummary summarise(const std::vector<float>& values);

/// Limits the values' magnitude to the one that `share` of them do not exceed.
void clip_to_quantile(std::vector<float>& values, double share);

}  // namespace gyrus
