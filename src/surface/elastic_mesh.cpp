#include "surface/elastic_mesh.h"

#include "compute/primitives.h"
#include "surface/elastic_kernels.h"

namespace gyrus {

ElasticState::ElasticState(Device& device, MapDomain where, int vertex_count)
    : domain(where),
      points(filled<Vec3>(device, vertex_count)),
      velocities(filled<Vec3>(device, vertex_count)),
      pulls(filled<Pull>(device, vertex_count)) {}

ElasticMesh::ElasticMesh(Device& device, const FanGroups& groups, View<const Vec3> rest, float least_edge)
    : vertices_(device, groups.vertices),
      ring_start_(device, groups.ring_start),
      rings_(device, groups.rings),
      shapes_(device, rings_.size()),
      group_start_(groups.group_start) {
  launch(device, vertices_.size(),
         MeasureRestShapes{{vertices_, ring_start_, rings_}, rest, square(least_edge), shapes_});
}

Buffer<float> ElasticMesh::area_factors(const std::vector<float>& wanted_areas) const {
  Device& device = vertices_.device();
  Buffer<float> factors(device, vertices_.size());
  launch(device, vertices_.size(),
         FindRestAreaFactors{{vertices_, ring_start_, rings_}, shapes_, Buffer<float>(device, wanted_areas), factors});
  return factors;
}

void ElasticMesh::scale_areas(View<const float> factors) {
  launch(vertices_.device(), vertices_.size(), ScaleRestAreas{{vertices_, ring_start_, rings_}, factors, shapes_});
}

void ElasticMesh::relax_group(ElasticState& state, size_t group, float elasticity, float momentum) const {
  launch(vertices_.device(), group_start_[group + 1] - group_start_[group],
         RelaxFans{{vertices_, ring_start_, rings_},
                   shapes_,
                   group_start_[group],
                   state.domain,
                   elasticity,
                   momentum,
                   state.pulls,
                   state.velocities,
                   state.points});
}

void ElasticMesh::insert(ElasticState& state) const {
  constexpr int settling_steps = 4;
  for (size_t group = 0; group + 1 < group_start_.size(); ++group) {
    launch(vertices_.device(), group_start_[group + 1] - group_start_[group],
           PlaceArrivals{{vertices_, ring_start_, rings_}, group_start_[group], state.domain, state.points});
    for (int step = 0; step < settling_steps; ++step) relax_group(state, group, 1, 0);
  }
  fill(state.velocities, {});
}

void ElasticMesh::relax(ElasticState& state, float elasticity, float momentum) const {
  for (size_t group = 0; group + 1 < group_start_.size(); ++group) relax_group(state, group, elasticity, momentum);
}

}  // namespace gyrus
