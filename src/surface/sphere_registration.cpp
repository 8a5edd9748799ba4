#include "surface/sphere_registration.h"

#include <numeric>
#include <optional>

#include "compute/primitives.h"
#include "mesh/point_grid.h"
#include "surface/closed_surface.h"
#include "surface/elastic_mesh.h"
#include "surface/sphere.h"
#include "surface/sphere_registration_kernels.h"
#include "surface/unfold.h"
#include "volume/linear_solve.h"

namespace gyrus {
namespace {

constexpr float radians_per_degree = static_cast<float>(pi / 180);
constexpr MapDomain domain{standard_sphere_radius, 0.01F};

/// One round of warping: the order of the icosphere that moves, the blur of the maps, and the weights.
struct WarpRound {
  int order;
  float blur_mm, sulc_weight, curv_weight;
  /// For each mm² between a vertex's place in the brain and the target's. It leads while the folds are blurred.
  float place_weight;
  int sweeps;
};

constexpr std::array<WarpRound, 4> rounds{{
    {3, 8, 1, 0, 0.006F, 50},
    {4, 4, 1, 0, 0.003F, 50},
    {5, 2, 1, 0.3F, 0.002F, 50},
    {6, 1.5F, 1, 0.5F, 0.002F, 30},
}};
constexpr float usual_elasticity = 0.28F;

/// The atlas's icosphere, with the means to blur maps on it and to read them anywhere.
class AtlasGrid {
 public:
  explicit AtlasGrid(Device& device) : AtlasGrid(device, icosphere(atlas_order)) {}

  template <class T>
  Buffer<T> blurred(const std::vector<T>& map, float blur_mm) const {
    Buffer<T> values(mesh.device(), map);
    smooth(mesh, values, atlas_smoothing_steps(blur_mm));
    return values;
  }

  Buffer<float> standardised(const std::vector<float>& map, float blur_mm) const {
    Device& device = mesh.device();
    const Buffer<float> values = blurred(map, blur_mm);
    Buffer<float> standard(device, map.size());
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

/// What ties a hemisphere to the target besides its folds.
class Landmarks {
 public:
  Landmarks(const AtlasGrid& grid, const FoldingMaps& own, const FoldingMaps& target)
      : places_(grid.blurred(own.places, blur_mm)), field_{grid.vertex_of_cell, {}} {
    std::vector<float> coordinate(target.places.size());
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::transform(target.places, coordinate.begin(), [&](Vec3 place) { return place[axis]; });
      pieces_[axis] = grid.pieces(grid.blurred(coordinate, blur_mm));
    }
    if (!own.cortex.empty() && !target.cortex.empty()) {
      cortex_ = grid.blurred(own.cortex, blur_mm);
      pieces_[3] = grid.pieces(grid.blurred(target.cortex, blur_mm));
    }
    std::ranges::copy(pieces_, field_.pieces.begin());
  }

  /// Fits the affine map between the two brains by the pairs of places that the first `count` points now make.
  PullToLandmarks pull(ElasticState& state, int count, float place_weight) const {
    constexpr float cortex_weight = 5;
    const auto products = sum(places_.device(), count, SumPlaceProducts{field_, places_, state.points});
    const auto product = [&](int a, int b) { return products[product_count(std::max(a, b)) + std::min(a, b)]; };
    AffineFitter fitter;
    for (int k = 0; k < 16; ++k) fitter.own[k] = product(k / 4, k % 4);
    for (int k = 0; k < 12; ++k) fitter.with_partners[k / 4][k % 4] = product(4 + k / 4, k % 4);
    return {field_,       places_,    fitter.solve().as<float>(), cortex_, place_weight, cortex_weight,
            state.points, state.pulls};
  }

 private:
  static constexpr float blur_mm = 4;
  Buffer<Vec3> places_;
  Buffer<float> cortex_;
  std::array<Buffer<LinearPiece>, 4> pieces_;
  LandmarkField field_;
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

/// An icosphere that is warped, refined, and warped again. Its strain is measured from `shape`, the hemisphere's own
/// surface. Measured from the sphere, it would keep whatever distortions that happened to get, which differ from scan
/// to scan.
class WarpedIcosphere {
 public:
  WarpedIcosphere(const AtlasGrid& grid, const Affine& rotation, Buffer<Vec3> shape)
      : grid_(grid),
        shape_(std::move(shape)),
        state_(grid.mesh.device(), domain, atlas_vertex_count),
        faces_(icosphere(0).faces),
        all_faces_(faces_) {
    state_.points.copy_from(grid.points);
    transform_points(device(), state_.points, rotation);
  }

  View<const Vec3> points() const { return state_.points; }

  void warp(const WarpRound& round, float elasticity, const std::array<FoldingChannel, 2>& channels,
            const std::optional<Landmarks>& landmarks) {
    constexpr float momentum = 0.8F, own_slope_share = 0.7F, usual_difference = 1.5F, least_edge_share = 0.1F;
    refine_to(round.order);
    const int count = icosphere_vertex_count(order_);
    std::vector<int> vertices(count);
    std::iota(vertices.begin(), vertices.end(), 0);
    const Mesh level({device(), faces_}, count);
    const ElasticMesh mesh(device(), colour_fans(close_surface(faces_, count).rings, vertices), rest_shape(level),
                           least_edge_share * standard_sphere_radius / static_cast<float>(1 << order_));
    fill(state_.velocities, {});
    const float damping = 0.2F / square(round.blur_mm + 4);
    const auto to_landmarks =
        landmarks ? std::optional(landmarks->pull(state_, count, round.place_weight)) : std::nullopt;
    const auto sweep = device().record([&] {
      launch(device(), count,
             PullToFolding{channels, level.faces, level.faces_at, own_slope_share, usual_difference, damping,
                           state_.points, state_.pulls});
      if (to_landmarks) launch(device(), count, *to_landmarks);
      mesh.relax(state_, elasticity, momentum);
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

  /// With the sphere's area.
  Buffer<Vec3> rest_shape(const Mesh& level) const {
    Buffer<Vec3> rest = shape_.clone();
    const auto scale = static_cast<float>(standard_sphere_radius * std::sqrt(4 * pi / total_area(level, rest)));
    transform_points(device(), rest, Affine::scaling({scale, scale, scale}));
    return rest;
  }

  void refine_to(int order) {
    for (; order_ < order; ++order_) {
      const Buffer<std::array<i32, 2>> edges(device(), subdivide_faces(faces_, icosphere_vertex_count(order_)));
      launch(device(), edges.size(), PlaceEdgeMiddles{edges, icosphere_vertex_count(order_), domain, state_.points});
      all_faces_.insert(all_faces_.end(), faces_.begin(), faces_.end());
    }
  }

  const AtlasGrid& grid_;
  Buffer<Vec3> shape_;
  ElasticState state_;
  int order_ = 0;
  std::vector<Int3> faces_, all_faces_;
};

}  // namespace

SphereRegistration register_sphere(Device& device, const Surface& sphere, const FoldingMaps& folding,
                                   const FoldingMaps& target, const SphereRegistrationSettings& settings) {
  constexpr float rotation_blur_mm = 8, shape_blur_mm = 1.5F;
  const AtlasGrid grid(device);
  const FoldingMaps own = sample_folding(device, sphere.vertices, folding);
  const Affine rotation =
      best_rotation(grid,
                    settings.sulc_weight > 0 ? MapPair(grid, own.sulc, target.sulc, rotation_blur_mm)
                                             : MapPair(grid, own.curv, target.curv, rotation_blur_mm),
                    settings.most_degrees);
  WarpedIcosphere warped(grid, rotation,
                         own.places.empty() ? grid.points.clone() : grid.blurred(own.places, shape_blur_mm));
  const MapPair sharp_sulc(grid, own.sulc, target.sulc, 0);
  SphereRegistration result{.degrees = ScoreRotations::angle_of(rotation) / radians_per_degree,
                            .rigid_correlation = sharp_sulc.correlation(warped.points())};
  std::optional<Landmarks> landmarks;
  if (!own.places.empty() && !target.places.empty()) landmarks.emplace(grid, own, target);
  for (const WarpRound& round : rounds) {
    // Without sulc, curvature has to do its part in the coarse rounds too.
    const float curv_weight = round.curv_weight + (settings.sulc_weight > 0 ? 0 : round.sulc_weight);
    const MapPair sulc(grid, own.sulc, target.sulc, round.blur_mm), curv(grid, own.curv, target.curv, round.blur_mm);
    warped.warp(
        round, usual_elasticity * settings.stiffness,
        {sulc.channel(round.sulc_weight * settings.sulc_weight), curv.channel(curv_weight * settings.curv_weight)},
        landmarks);
  }
  result.final_correlation = sharp_sulc.correlation(warped.points());

  std::vector<Vec3> turned = sphere.vertices;
  for (Vec3& point : turned) point = rotation(point);
  result.points = unfolded_between(sphere.faces, turned, warped.carry(sphere.vertices));
  return result;
}

}  // namespace gyrus
