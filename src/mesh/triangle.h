// Geometry of single triangles and tangent planes, for kernels and host code alike.
#pragma once

#include "compute/kernel.h"

namespace gyrus {

GYRUS_HD inline float length_squared(Vec3 a) { return dot(a, a); }

GYRUS_HD inline float squared_distance_to_segment(Vec3 point, Vec3 from, Vec3 to) {
  const Vec3 edge = to - from;
  const float along = dot(point - from, edge) / std::max(length_squared(edge), 1e-30F);
  return length_squared(point - from - edge * std::clamp(along, 0.F, 1.F));
}

struct Triangle {
  Vec3 a, b, c;

  GYRUS_HD Vec3 double_area_vector() const { return cross(b - a, c - a); }
  GYRUS_HD float area() const { return 0.5F * length(double_area_vector()); }
  GYRUS_HD Vec3 low() const { return each_min(a, each_min(b, c)); }
  GYRUS_HD Vec3 high() const { return each_max(a, each_max(b, c)); }

  GYRUS_HD float squared_distance_to(Vec3 point) const {
    const Vec3 normal = double_area_vector();
    const bool above = dot(cross(b - a, point - a), normal) > 0 && dot(cross(c - b, point - b), normal) > 0 &&
                       dot(cross(a - c, point - c), normal) > 0;
    if (above) return square(dot(point - a, normal)) / length_squared(normal);
    return std::min(squared_distance_to_segment(point, a, b),
                    std::min(squared_distance_to_segment(point, b, c), squared_distance_to_segment(point, c, a)));
  }
};

GYRUS_HD inline Triangle triangle_of(Int3 face, View<const Vec3> points) {
  return {points[face.x], points[face.y], points[face.z]};
}

/// Right-handed unit axes.
struct TangentFrame {
  Vec3 x, y, normal;

  GYRUS_HD Vec3 local(Vec3 offset) const { return {dot(offset, x), dot(offset, y), dot(offset, normal)}; }
};

/// Without a branch or a root (Duff et al. 2017).
GYRUS_HD inline TangentFrame frame_about(Vec3 n) {
  const float sign = std::copysign(1.F, n.z);
  const float a = -1 / (sign + n.z);
  const float b = n.x * n.y * a;
  return {{1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

}  // namespace gyrus
