#include "surface/sphere_registration.h"

#include <numeric>

#include "compute/primitives.h"
#include "mesh/point_grid.h"
#include "surface/closed_surface.h"
#include "surface/elastic_mesh.h"
#include "surface/sphere.h"
#include "surface/sphere_registration_kernels.h"
#include "surface/unfold.h"

namespace gyrus {
namespace {

constexpr float radians_per_degree = static_cast<float>(pi / 180);
constexpr MapDomain domain{standard_sphere_radius, 0.01F};

/// One round of warping: the order of the icosphere that moves, the blur of the maps, and the weights.
struct WarpRound {
  int order;
  float blur_mm, sulc_weight, curv_weight, elasticity;
  int sweeps;
};

constexpr std::array<WarpRound, 4> rounds{{
    {3, 8, 1, 0, 0.35F, 60},
    {4, 4, 1, 0, 0.35F, 80},
    {5, 2, 1, 0.3F, 0.35F, 80},
    {6, 1.5F, 1, 0.5F, 0.35F, 40},
}};

/// The atlas's icosphere, with the means to blur maps on it and to read them anywhere.
class AtlasGrid {
 public:
  explicit AtlasGrid(Device& device) : AtlasGrid(device, icosphere(atlas_order)) {}

  Buffer<float> standardised(const std::vector<float>& map, float blur_mm) const {
    Device& device = mesh.device();
    Buffer<float> values(device, map), standard(device, map.size());
    smooth(mesh, values, atlas_smoothing_steps(blur_mm));
    Buffer<double> moments(device, 2);
    sum_into(device, values.size(), SumMapMoments{values}, moments);
    launch(device, values.size(), StandardiseMap{values, moments, standard});
    return standard;
  }

  Buffer<LinearPiece> pieces(const Buffer<float>& values) const {
    Buffer<LinearPiece> fitted(mesh.device(), values.size());
    launch(mesh.device(), values.size(), FitLinearPieces{mesh.neighbours, points, values, fitted});
    return fitted;
  }

  Mesh mesh;
  Buffer<Vec3> points;
  Buffer<i32> vertex_of_cell;

 private:
  AtlasGrid(Device& device, const Surface& sphere) : mesh(device, sphere), points(device, sphere.vertices) {
    Buffer<Vec3> directions(device, CubeMap::cells);
    launch(device, directions.size(), ListCubeDirections{standard_sphere_radius, directions});
    vertex_of_cell = nearest_on_sphere(device, points, directions);
  }
};

/// One map of the hemisphere and of the target, at one blur.
struct MapPair {
  MapPair(const AtlasGrid& grid, const std::vector<float>& own, const std::vector<float>& wanted, float blur_mm)
      : moving(grid.standardised(own, blur_mm)),
        pieces(grid.pieces(grid.standardised(wanted, blur_mm))),
        target{grid.vertex_of_cell, pieces} {}

  FoldingChannel channel(float weight) const { return {moving, target, weight}; }

  double correlation(View<const Vec3> points) const {
    const auto [product, sum_there, squares_there, squares_here] =
        sum(moving.device(), points.size(), SumFoldingProducts{channel(1), points});
    return product / std::sqrt(std::max((squares_there - square(sum_there) / points.size()) * squares_here, 1e-20));
  }

  Buffer<float> moving;
  Buffer<LinearPiece> pieces;
  SphericalField target;
};

Affine best_rotation(const AtlasGrid& grid, const MapPair& maps, float most_degrees) {
  struct Search {
    int order, steps;
    float step_degrees;
  };
  Affine best;
  for (const Search search : {Search{3, 18, 10}, Search{4, 4, 2.5F}}) {
    ScoreRotations kernel{best,
                          search.steps,
                          search.step_degrees * radians_per_degree,
                          most_degrees * radians_per_degree,
                          grid.points.view().part(0, icosphere_vertex_count(search.order)),
                          maps.moving,
                          maps.target,
                          {}};
    Buffer<float> on_device(grid.mesh.device(), kernel.count());
    kernel.scores = on_device;
    launch(grid.mesh.device(), kernel.count(), kernel);
    const std::vector<float> scores = on_device.download();
    best = kernel.rotation(static_cast<int>(std::ranges::max_element(scores) - scores.begin()));
  }
  return best;
}

/// An icosphere that is warped, refined, and warped again.
class WarpedIcosphere {
 public:
  WarpedIcosphere(const AtlasGrid& grid, const Affine& rotation)
      : grid_(grid),
        state_(grid.mesh.device(), domain, atlas_vertex_count),
        faces_(icosphere(0).faces),
        all_faces_(faces_) {
    state_.points.copy_from(grid.points);
    transform_points(device(), state_.points, rotation);
  }

  View<const Vec3> points() const { return state_.points; }

  void warp(const WarpRound& round, const std::array<FoldingChannel, 2>& channels) {
    constexpr float momentum = 0.8F, own_slope_share = 0.7F;
    refine_to(round.order);
    const int count = icosphere_vertex_count(order_);
    std::vector<int> vertices(count);
    std::iota(vertices.begin(), vertices.end(), 0);
    const ElasticMesh mesh(device(), colour_fans(close_surface(faces_, count).rings, vertices), grid_.points, 0);
    const Mesh level({device(), faces_}, count);
    fill(state_.velocities, {});
    const float damping = 0.2F / square(round.blur_mm + 4);
    const auto sweep = device().record([&] {
      launch(
          device(), count,
          PullToFolding{channels, level.faces, level.faces_at, own_slope_share, damping, state_.points, state_.pulls});
      mesh.relax(state_, round.elasticity, momentum);
    });
    for (int done = 0; done < round.sweeps; ++done) sweep();
  }

  std::vector<Vec3> carry(const std::vector<Vec3>& points) {
    refine_to(atlas_order);
    Buffer<Vec3> carried(device(), points.size());
    launch(device(), carried.size(),
           CarryThroughIcosphere{Buffer<Int3>(device(), all_faces_), grid_.points, state_.points,
                                 Buffer<Vec3>(device(), points), carried});
    return carried.download();
  }

 private:
  Device& device() const { return grid_.mesh.device(); }

  void refine_to(int order) {
    for (; order_ < order; ++order_) {
      const Buffer<std::array<i32, 2>> edges(device(), subdivide_faces(faces_, icosphere_vertex_count(order_)));
      launch(device(), edges.size(), PlaceEdgeMiddles{edges, icosphere_vertex_count(order_), domain, state_.points});
      all_faces_.insert(all_faces_.end(), faces_.begin(), faces_.end());
    }
  }

  const AtlasGrid& grid_;
  ElasticState state_;
  int order_ = 0;
  std::vector<Int3> faces_, all_faces_;
};

}  // namespace

SphereRegistration register_sphere(Device& device, const Surface& sphere, const FoldingMaps& folding,
                                   const FoldingMaps& target, const SphereRegistrationSettings& settings) {
  constexpr float rotation_blur_mm = 8;
  const AtlasGrid grid(device);
  const FoldingMaps own = sample_folding(device, sphere.vertices, folding);
  const Affine rotation =
      best_rotation(grid,
                    settings.sulc_weight > 0 ? MapPair(grid, own.sulc, target.sulc, rotation_blur_mm)
                                             : MapPair(grid, own.curv, target.curv, rotation_blur_mm),
                    settings.most_degrees);
  WarpedIcosphere warped(grid, rotation);
  const MapPair sharp_sulc(grid, own.sulc, target.sulc, 0);
  SphereRegistration result{.degrees = ScoreRotations::angle_of(rotation) / radians_per_degree,
                            .rigid_correlation = sharp_sulc.correlation(warped.points())};
  for (WarpRound round : rounds) {
    round.elasticity *= settings.stiffness;
    // Without sulc, curvature has to do its part in the coarse rounds too.
    const float curv_weight = round.curv_weight + (settings.sulc_weight > 0 ? 0 : round.sulc_weight);
    const MapPair sulc(grid, own.sulc, target.sulc, round.blur_mm), curv(grid, own.curv, target.curv, round.blur_mm);
    warped.warp(round, {sulc.channel(round.sulc_weight * settings.sulc_weight),
                        curv.channel(curv_weight * settings.curv_weight)});
  }
  result.final_correlation = sharp_sulc.correlation(warped.points());

  std::vector<Vec3> turned = sphere.vertices;
  for (Vec3& point : turned) point = rotation(point);
  result.points = unfolded_between(sphere.faces, turned, warped.carry(sphere.vertices));
  return result;
}

}  // namespace gyrus
