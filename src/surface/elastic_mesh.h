#pragma once

#include "compute/buffer.h"
#include "surface/elastic_types.h"
#include "surface/mesh_hierarchy.h"

namespace gyrus {

/// A map being optimised. The pulls are the caller's to set, and start at zero.
struct ElasticState {
  ElasticState(Device& device, MapDomain where, int vertex_count);

  MapDomain domain;
  Buffer<Vec3> points, velocities;
  Buffer<Pull> pulls;
};

/// Moves vertices of a map, a group at a time, against the stretching of their triangles. It never folds one.
class ElasticMesh {
 public:
  /// Edges at rest count as no shorter than `least_edge`.

  ElasticMesh(Device& device, const FanGroups& groups, View<const Vec3> rest, float least_edge);

  /// For each vertex, by how much its triangles at rest must grow to have the area wanted for its fan.
  Buffer<float> area_factors(const std::vector<float>& wanted_areas) const;
  void scale_areas(View<const float> factors);

  /// Gives first positions to vertices that split off an unfolded mesh.
  void insert(ElasticState& state) const;
  /// One step for every vertex. `elasticity` weighs the triangles against the pulls.
  void relax(ElasticState& state, float elasticity, float momentum) const;

 private:
  void relax_group(ElasticState& state, size_t group, float elasticity, float momentum) const;

  Buffer<i32> vertices_, ring_start_, rings_;
  Buffer<RestShape> shapes_;
  std::vector<int> group_start_;
};

}  // namespace gyrus
