#pragma once

#include "mesh/triangle.h"

namespace gyrus {

/// Where a mesh is laid out: on the sphere of this radius about the origin or, at radius 0, in the plane z = 0.
struct MapDomain {
  float radius = 0;
  /// No move may leave a triangle lower than this, so that rounding cannot turn one over.
  float least_height = 0;

  GYRUS_HD float curvature() const { return radius > 0 ? 1 / radius : 0; }
  GYRUS_HD Vec3 normal(Vec3 point) const { return radius > 0 ? point * (1 / radius) : Vec3{0, 0, 1}; }
  GYRUS_HD Vec3 project(Vec3 point) const {
    return radius > 0 ? normalized(point) * radius : Vec3{point.x, point.y, 0};
  }
  /// Twice the oriented area. It is linear in `apex`, also on the sphere, where it is a triple product.
  GYRUS_HD float double_area(Vec3 apex, Vec3 from, Vec3 to) const {
    return dot(normal(apex), cross(from - apex, to - apex));
  }
  GYRUS_HD Vec3 double_area_gradient(Vec3 apex, Vec3 from, Vec3 to) const {
    const Vec3 up = normal(apex);
    const Vec3 gradient = cross(up, to - from) + (cross(from - apex, to - apex) * curvature());
    return gradient - (up * dot(up, gradient));
  }
};

/// A triangle at rest, as the weights of its squared edges in the Dirichlet energy, and twice its area.
struct alignas(16) RestShape {
  float from_weight;
  float to_weight;
  float far_weight;
  float double_area;
};

/// An outside energy's gradient and isotropic second derivative at a vertex, per unit of area.
struct alignas(16) Pull {
  Vec3 gradient;
  float stiffness;
};

}  // namespace gyrus
