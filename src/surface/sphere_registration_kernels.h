#pragma once

#include "mesh/lists.h"
#include "registration/normal_equations.h"
#include "surface/elastic_types.h"

namespace gyrus {

/// Numbers the cells of a cube about the origin, for looking directions up.
struct CubeMap {
  static constexpr int side = 128;
  static constexpr int cells = 6 * side * side;

  GYRUS_HD static int cell_of(Vec3 p) {
    const Vec3 size{std::abs(p.x), std::abs(p.y), std::abs(p.z)};
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : (size.y >= size.z ? 1 : 2);
    const Vec3 turned = axis == 0 ? p : (axis == 1 ? Vec3{p.y, p.z, p.x} : Vec3{p.z, p.x, p.y});
    const float scale = 0.4999F * side / std::abs(turned.x);
    const int face = 2 * axis + (turned.x < 0 ? 1 : 0);
    return (face * side + static_cast<int>(turned.y * scale + 0.5F * side)) * side +
           static_cast<int>(turned.z * scale + 0.5F * side);
  }

  GYRUS_HD static Vec3 direction_of(int cell) {
    const int face = cell / (side * side);
    const Vec3 p =
        normalized(Int3{face % 2 == 0 ? side : -side, 2 * (cell / side % side) + 1 - side, 2 * (cell % side) + 1 - side}
                       .as<float>());
    return face / 2 == 0 ? p : (face / 2 == 1 ? Vec3{p.z, p.x, p.y} : Vec3{p.y, p.z, p.x});
  }
};

struct ListCubeDirections {
  float radius;
  View<Vec3> directions;
  GYRUS_HD void operator()(int cell) const { directions[cell] = CubeMap::direction_of(cell) * radius; }
};
GYRUS_KERNEL(ListCubeDirections);

/// A map near one vertex, to first order: `offset + dot(gradient, point)`.
struct alignas(16) LinearPiece {
  Vec3 gradient;
  float offset;

  GYRUS_HD float at(Vec3 point) const { return offset + dot(gradient, point); }
};

/// A map on the sphere that can be read anywhere.
struct SphericalField {
  View<const i32> vertex_of_cell;
  View<const LinearPiece> pieces;

  GYRUS_HD LinearPiece near(Vec3 point) const { return pieces[vertex_of_cell[CubeMap::cell_of(point)]]; }
};

struct SumMapMoments {
  static constexpr int sums = 2;
  View<const float> values;
  GYRUS_HD void operator()(int i, Sums<2>& total) const {
    total[0] += values[i];
    total[1] += square(values[i]);
  }
};
GYRUS_KERNEL(SumMapMoments);

/// Scales to mean 0 and deviation 1, and clips outliers.
struct StandardiseMap {
  View<const float> values;
  View<const double> moments;
  View<float> standard;
  GYRUS_HD void operator()(int i) const {
    const double mean = moments[0] / values.size();
    const double deviation = std::sqrt(std::max(moments[1] / values.size() - mean * mean, 1e-20));
    standard[i] = std::clamp(static_cast<float>((values[i] - mean) / deviation), -3.F, 3.F);
  }
};
GYRUS_KERNEL(StandardiseMap);

/// On an icosphere the neighbours are spread evenly, so their plain moments give the gradient.
struct FitLinearPieces {
  ListsView neighbours;
  View<const Vec3> points;
  View<const float> values;
  View<LinearPiece> pieces;
  GYRUS_HD void operator()(int vertex) const {
    Vec3 gradient;
    float spread = 0;
    for (const int other : neighbours[vertex]) {
      gradient += (points[other] - points[vertex]) * (values[other] - values[vertex]);
      spread += 0.5F * length_squared(points[other] - points[vertex]);
    }
    const Vec3 up = normalized(points[vertex]);
    pieces[vertex] = {(gradient - up * dot(up, gradient)) / spread, values[vertex]};
  }
};
GYRUS_KERNEL(FitLinearPieces);

/// The mean product of a turned map and the target, for rotations on a cubic lattice about a first one.
struct ScoreRotations {
  Affine centre;
  int steps;
  float step_radians, most_radians;
  View<const Vec3> points;
  View<const float> values;
  SphericalField target;
  View<float> scores;

  GYRUS_HD int count() const { return (2 * steps + 1) * (2 * steps + 1) * (2 * steps + 1); }
  GYRUS_HD Vec3 turn(int index) const {
    const int across = 2 * steps + 1;
    return Int3{index % across - steps, index / across % across - steps, index / across / across - steps}.as<float>() *
           step_radians;
  }
  GYRUS_HD Affine rotation(int index) const { return Affine::rotation(turn(index)) * centre; }
  GYRUS_HD static float angle_of(const Affine& r) {
    return std::acos(std::clamp((r.x.x + r.y.y + r.z.z - 1) / 2, -1.F, 1.F));
  }

  GYRUS_HD void operator()(int index) const {
    const Affine tried = rotation(index);
    scores[index] = -1e9F;
    if (length(turn(index)) > static_cast<float>(pi) || angle_of(tried) > most_radians + 1e-3F) return;
    float total = 0;
    for (int i = 0; i < points.size(); ++i) total += values[i] * target.near(tried.linear(points[i])).offset;
    scores[index] = total / static_cast<float>(points.size());
  }
};
GYRUS_KERNEL(ScoreRotations);

struct FoldingChannel {
  View<const float> moving;
  SphericalField target;
  float weight;
};

/// The Gauss-Newton pull of the squared differences from the target. The target's slope alone would lower them as
/// summed over the hemisphere, and the warped map's as summed over the atlas; a blend serves both.
struct PullToFolding {
  std::array<FoldingChannel, 2> channels;
  View<const Int3> faces;
  ListsView faces_at;
  float own_slope_share;
  /// Differences past this count for less: where one brain has a fold that the other lacks, no warp should seek it.
  float usual_difference;
  /// Keeps steps within the range where the maps are nearly linear.
  float damping;
  View<const Vec3> points;
  View<Pull> pulls;
  GYRUS_HD void operator()(int vertex) const {
    const std::array<Vec3, 2> own_slopes = warped_slopes(vertex);
    Pull pull{{}, damping};
    for (int k = 0; k < 2; ++k) {
      const FoldingChannel& channel = channels[k];
      const LinearPiece piece = channel.target.near(points[vertex]);
      const Vec3 slope = piece.gradient + (own_slopes[k] - piece.gradient) * own_slope_share;
      const float difference = piece.at(points[vertex]) - channel.moving[vertex];
      pull.gradient += slope * (channel.weight * difference / std::sqrt(1 + square(difference / usual_difference)));
      pull.stiffness += channel.weight * length_squared(slope);
    }
    pulls[vertex] = pull;
  }

  /// The mean gradients over the vertex's faces.
  GYRUS_HD std::array<Vec3, 2> warped_slopes(int vertex) const {
    std::array<Vec3, 2> along{};
    Vec3 normal;
    for (const int face : faces_at[vertex]) {
      const auto [a, b, c] = faces[face];
      const Vec3 ab = points[b] - points[a], ac = points[c] - points[a];
      normal += cross(ab, ac);
      for (int k = 0; k < 2; ++k) {
        const View<const float> values = channels[k].moving;
        along[k] += ab * (values[c] - values[a]) - ac * (values[b] - values[a]);
      }
    }
    normal *= 1 / length_squared(normal);
    return {cross(normal, along[0]), cross(normal, along[1])};
  }
};
GYRUS_KERNEL(PullToFolding);

/// The target's three coordinates and its share of cortex, which change smoothly and do not repeat as folds do.
struct LandmarkField {
  View<const i32> vertex_of_cell;
  std::array<View<const LinearPiece>, 4> pieces;
};

/// The products of a vertex's own place, 1, and the target's place where it now lies.
struct SumPlaceProducts {
  static constexpr int sums = product_count(7);
  LandmarkField target;
  View<const Vec3> places, points;
  GYRUS_HD void operator()(int vertex, Sums<sums>& total) const {
    const int node = target.vertex_of_cell[CubeMap::cell_of(points[vertex])];
    const auto there = [&](int axis) { return target.pieces[axis][node].at(points[vertex]); };
    const Vec3 own = places[vertex];
    add_products(std::array{own.x, own.y, own.z, 1.F, there(0), there(1), there(2)}, 1, total);
  }
};
GYRUS_KERNEL(SumPlaceProducts);

/// Adds the pull towards where the target has the vertex's place in the brain, and its side of the medial wall's edge.
struct PullToLandmarks {
  LandmarkField target;
  View<const Vec3> places;
  Affine to_target_places;
  /// May be empty.
  View<const float> cortex;
  float place_weight, cortex_weight;
  View<const Vec3> points;
  View<Pull> pulls;
  GYRUS_HD void operator()(int vertex) const {
    const int node = target.vertex_of_cell[CubeMap::cell_of(points[vertex])];
    const Vec3 place = to_target_places(places[vertex]);
    Pull pull = pulls[vertex];
    for (int k = 0; k < (cortex.empty() ? 3 : 4); ++k) {
      const LinearPiece piece = target.pieces[k][node];
      const float weight = k < 3 ? place_weight : cortex_weight;
      pull.gradient += piece.gradient * (weight * (piece.at(points[vertex]) - (k < 3 ? place[k] : cortex[vertex])));
      pull.stiffness += weight * length_squared(piece.gradient);
    }
    pulls[vertex] = pull;
  }
};
GYRUS_KERNEL(PullToLandmarks);

struct SumFoldingProducts {
  static constexpr int sums = 4;
  FoldingChannel channel;
  View<const Vec3> points;
  GYRUS_HD void operator()(int vertex, Sums<4>& total) const {
    const float target = channel.target.near(points[vertex]).at(points[vertex]);
    total[0] += target * channel.moving[vertex];
    total[1] += target;
    total[2] += square(target);
    total[3] += square(channel.moving[vertex]);
  }
};
GYRUS_KERNEL(SumFoldingProducts);

/// Splitting a spherical triangle at the middles of its edges cannot fold it.
struct PlaceEdgeMiddles {
  View<const std::array<i32, 2>> edges;
  int first_vertex;
  MapDomain domain;
  View<Vec3> points;
  GYRUS_HD void operator()(int edge) const {
    points[first_vertex + edge] = domain.project(points[edges[edge][0]] + points[edges[edge][1]]);
  }
};
GYRUS_KERNEL(PlaceEdgeMiddles);

/// Finds each point's face of the icosphere, by descent from the icosahedron, and moves it as that face moved.
struct CarryThroughIcosphere {
  /// Of every order, end to end.
  View<const Int3> faces;
  View<const Vec3> rest, moved;
  View<const Vec3> points;
  View<Vec3> carried;

  GYRUS_HD void operator()(int vertex) const {
    const Vec3 point = points[vertex];
    int face = 0;
    for (int other = 1; other < 20; ++other) face = depth_in(other, point) > depth_in(face, point) ? other : face;
    int first = 0;
    for (int count = 20; first + count < faces.size(); count *= 4) {
      first += count;
      const int parent = face;
      for (int other = count + 3 * parent; other < count + 3 * parent + 3; ++other) {
        face = depth_in(first + other, point) > depth_in(first + face, point) ? other : face;
      }
    }
    const Int3 corners = faces[first + face];
    const Vec3 shares = weights(first + face, point);
    const Vec3 blend = moved[corners.x] * shares.x + moved[corners.y] * shares.y + moved[corners.z] * shares.z;
    carried[vertex] = normalized(blend) * length(point);
  }

  GYRUS_HD Vec3 weights(int face, Vec3 point) const {
    const Vec3 a = rest[faces[face].x] - point, b = rest[faces[face].y] - point, c = rest[faces[face].z] - point;
    return {dot(point, cross(b, c)), dot(point, cross(c, a)), dot(point, cross(a, b))};
  }
  GYRUS_HD float depth_in(int face, Vec3 point) const {
    const Vec3 shares = weights(face, point);
    return std::min(shares.x, std::min(shares.y, shares.z));
  }
};
GYRUS_KERNEL(CarryThroughIcosphere);

}  // namespace gyrus
