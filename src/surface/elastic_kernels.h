#pragma once

#include "surface/elastic_types.h"

namespace gyrus {

/// Vertices with their counter-clockwise rings. A negative entry marks the gap in the ring of a rim vertex.
struct FansView {
  View<const int> vertices;
  View<const int> ring_start;
  View<const int> rings;

  /// Calls `visit(slot, from, to)` for each triangle of a fan.
  template <class Visit>
  GYRUS_HD void for_each_triangle(int fan, Visit visit) const {
    const int end = ring_start[fan + 1];
    int from = rings[end - 1];
    for (int slot = ring_start[fan]; slot < end; ++slot) {
      const int to = rings[slot];
      if ((from | to) >= 0) {
        visit(slot, from, to);
      }
      from = to;
    }
  }
};

struct MeasureRestShapes {
  FansView fans;
  View<const Vec3> rest;

  float least_edge_squared;
  View<RestShape> shapes;

  GYRUS_HD void operator()(int fan) const {
    const Vec3 apex = rest[fans.vertices[fan]];
    fans.for_each_triangle(fan, [&](int slot, int from, int to) {
      float a = length_squared(rest[from] - apex);
      float b = length_squared(rest[to] - apex);
      float c = length_squared(rest[to] - rest[from]);
      // Adding the same to every squared edge fattens slivers and leaves good triangles nearly alone.
      const float padding = (0.01F * (a + b + c)) + least_edge_squared;
      a += padding;
      b += padding;
      c += padding;
      const float double_area = 0.5F * std::sqrt((4 * a * b) - ((a + b - c) * (a + b - c)));
      const float scale = 0.25F / double_area;
      shapes[slot] = {(b + c - a) * scale, (a + c - b) * scale, (a + b - c) * scale, double_area};
    });
  }
};
GYRUS_KERNEL(MeasureRestShapes);

struct FindRestAreaFactors {
  FansView fans;
  View<const RestShape> shapes;
  View<const float> wanted_areas;
  View<float> factors;
  GYRUS_HD void operator()(int fan) const {
    float area = 0;
    fans.for_each_triangle(fan, [&](int slot, int /*from*/, int /*to*/) { area += shapes[slot].double_area / 6; });
    factors[fans.vertices[fan]] = wanted_areas[fan] / area;
  }
};
GYRUS_KERNEL(FindRestAreaFactors);

struct ScaleRestAreas {
  FansView fans;
  View<const float> factors;
  View<RestShape> shapes;
  GYRUS_HD void operator()(int fan) const {
    fans.for_each_triangle(fan, [&](int slot, int from, int to) {
      shapes[slot].double_area *= (factors[fans.vertices[fan]] + factors[from] + factors[to]) / 3;
    });
  }
};
GYRUS_KERNEL(ScaleRestAreas);

/// Puts a new vertex where its whole fan is unfolded: the middle of its ring, or else beside the vertex it splits from.
struct PlaceArrivals {
  FansView fans;
  int first_fan;
  MapDomain domain;
  View<Vec3> points;

  GYRUS_HD void operator()(int index) const {
    const int fan = first_fan + index;
    Vec3 total{};
    float count = 0;
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      total += points[from] + points[to];
      count += 2;
    });
    const Vec3 middle = domain.project(total * (1 / count));
    const Vec3 beside = beside_parent(fan);
    points[fans.vertices[fan]] = clearance(fan, middle) > clearance(fan, beside) ? middle : beside;
  }

  /// The least height of the fan's triangles with this apex.
  GYRUS_HD float clearance(int fan, Vec3 apex) const {
    float least = 1e30F;
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      least = std::min(least, domain.double_area(apex, points[from], points[to]) / length(points[to] - points[from]));
    });
    return least;
  }

  /// At the parent, the triangles on the new edge are flat and the others are those of the unfolded coarser mesh. A
  /// short step that opens the flat ones therefore always exists.
  GYRUS_HD Vec3 beside_parent(int fan) const {
    const int parent = fans.rings[fans.ring_start[fan]];
    const Vec3 origin = points[parent];
    Vec3 direction{};
    float room = 1e30F;
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      if (from == parent || to == parent) {
        direction += normalized(domain.double_area_gradient(origin, points[from], points[to]));
        room = std::min(room, length(points[to] - points[from]));
      }
    });
    direction = normalized(direction);
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      const float loss = -dot(direction, domain.double_area_gradient(origin, points[from], points[to]));
      if (from != parent && to != parent && loss > 0) {
        room = std::min(room, domain.double_area(origin, points[from], points[to]) / loss);
      }
    });
    return domain.project(origin + (direction * (0.5F * room)));
  }
};
GYRUS_KERNEL(PlaceArrivals);

/// One Newton step per vertex on its fan's symmetric Dirichlet energy plus its pull, cut short of any flip (Smith and
/// Schaefer 2015). The vertices of one launch must not be neighbours.
struct RelaxFans {
  FansView fans;
  View<const RestShape> shapes;
  int first_fan;
  MapDomain domain;
  float elasticity;
  float momentum;
  View<const Pull> pulls;
  View<Vec3> velocities;
  View<Vec3> points;

  /// The energy about a vertex, to second order, in its tangent plane.
  struct Model {
    float gx = 0, gy = 0;
    float hxx = 0, hxy = 0, hyy = 0;
    float rest_area = 0;
    float inverse_height_squared = 0;  ///< Of the lowest triangle.
  };

  GYRUS_HD void operator()(int index) const {
    const int fan = first_fan + index;
    const int vertex = fans.vertices[fan];
    const Vec3 here = points[vertex];
    const TangentFrame frame = frame_about(domain.normal(here));
    Model model = elastic_model(fan, here, frame);

    const Pull pull = pulls[vertex];
    const float weight = model.rest_area / elasticity;
    const float stiffness = weight * pull.stiffness;
    // Half the neighbours have moved already and drag the vertex along, so only half the elastic stiffness is mass.
    const Vec3 push = frame.local(velocities[vertex]) * momentum;
    const Vec3 force = push * stiffness - frame.local(pull.gradient) * weight;
    const float fx = force.x - model.gx + 0.5F * (model.hxx * push.x + model.hxy * push.y);
    const float fy = force.y - model.gy + 0.5F * (model.hxy * push.x + model.hyy * push.y);
    model.hxx += stiffness;
    model.hyy += stiffness;
    const float inverse = 1 / (model.hxx * model.hyy - model.hxy * model.hxy);
    const float x = inverse * (model.hyy * fx - model.hxy * fy);
    const float y = inverse * (model.hxx * fy - model.hxy * fx);
    const Vec3 step = (frame.x * x) + (frame.y * y);

    const float risk = ((x * x) + (y * y) + (domain.least_height * domain.least_height)) * model.inverse_height_squared;
    const Vec3 there = risk < 0.25F ? domain.project(here + step) : guarded(fan, here, step);
    velocities[vertex] = there - here;
    points[vertex] = there;
  }

  GYRUS_HD Model elastic_model(int fan, Vec3 here, const TangentFrame& frame) const {
    const float curvature = domain.curvature();
    Model model;
    float isotropic = 0;
    fans.for_each_triangle(fan, [&](int slot, int from, int to) {
      const RestShape rest = shapes[slot];
      const Vec3 a = frame.local(points[from] - here);
      const Vec3 b = frame.local(points[to] - here);
      const float inverse_area = 1 / ((a.x * b.y) - (a.y * b.x));
      // The gradient of the logarithm of the area.
      const float lx = (a.y - b.y + (curvature * ((a.y * b.z) - (a.z * b.y)))) * inverse_area;
      const float ly = (b.x - a.x + (curvature * ((a.z * b.x) - (a.x * b.z)))) * inverse_area;
      // The energy is dirichlet * (1 + squeeze).
      const float dirichlet = (rest.from_weight * length_squared(a)) + (rest.to_weight * length_squared(b)) +
                              (rest.far_weight * length_squared(a - b));
      const float squeeze = rest.double_area * inverse_area * rest.double_area * inverse_area;
      const float spring = 2 * (1 + squeeze);
      const float barrier = dirichlet * squeeze;
      model.gx -= (spring * ((rest.from_weight * a.x) + (rest.to_weight * b.x))) + (2 * barrier * lx);
      model.gy -= (spring * ((rest.from_weight * a.y) + (rest.to_weight * b.y))) + (2 * barrier * ly);
      // The exact factor runs from 2 at rest to 6 when flat; a constant keeps the model convex.
      model.hxx += 3 * barrier * lx * lx;
      model.hxy += 3 * barrier * lx * ly;
      model.hyy += 3 * barrier * ly * ly;
      isotropic += spring * (rest.from_weight + rest.to_weight);
      model.rest_area += rest.double_area * (1.0F / 6);
      const float steepness = (lx * lx) + (ly * ly);
      model.inverse_height_squared =
          steepness > model.inverse_height_squared ? steepness : model.inverse_height_squared;
    });
    model.hxx += isotropic;
    model.hyy += isotropic;
    return model;
  }

  /// As much of the step as keeps 40 % of every triangle, checked on the rounded result.
  GYRUS_HD Vec3 guarded(int fan, Vec3 here, Vec3 step) const {
    float share = 1;
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      const float spare = 0.6F * domain.double_area(here, points[from], points[to]);
      const float loss = -dot(step, domain.double_area_gradient(here, points[from], points[to]));
      share = share * loss > spare ? spare / loss : share;
    });
    const Vec3 there = domain.project(here + (step * share));
    bool safe = true;
    fans.for_each_triangle(fan, [&](int /*slot*/, int from, int to) {
      const float area = domain.double_area(there, points[from], points[to]);
      safe = safe && (area > domain.least_height * length(points[to] - points[from]) ||
                      area >= domain.double_area(here, points[from], points[to]));
    });
    return safe ? there : here;
  }
};
GYRUS_KERNEL(RelaxFans);

}  // namespace gyrus
