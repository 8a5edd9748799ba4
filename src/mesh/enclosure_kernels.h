#pragma once

#include "mesh/triangle.h"
#include "volume/grid.h"

namespace gyrus {

/// Fixed point makes the two faces of an edge agree on which of them a ray passes through.
inline constexpr int fixed_point_bits = 17;
inline constexpr float voxels_per_fixed_unit = 1.F / (1 << fixed_point_bits);

struct PointsToFixedVoxels {
  View<const Vec3> points;
  Affined to_voxels;
  View<Int3> fixed;
  GYRUS_HD void operator()(int i) const {
    constexpr double farthest = 4000;  // Products of differences then fit 63 bits.
    const Vec3d p = to_voxels(points[i].as<double>());
    for (int axis = 0; axis < 3; ++axis) {
      fixed[i][axis] = static_cast<int>(std::rint(std::clamp(p[axis], -farthest, +farthest) / voxels_per_fixed_unit));
    }
  }
};
GYRUS_KERNEL(PointsToFixedVoxels);

/// Adds each face's sense to the first voxel behind it on the rays, along z, that it meets.
struct CountRayCrossings {
  View<const Int3> faces;
  View<const Int3> fixed;
  Grid<i32> crossings;
  Grid<u8> on_surface;

  GYRUS_HD void operator()(int face) const {
    const Int3 a = fixed[faces[face].x], b = fixed[faces[face].y], c = fixed[faces[face].z];
    const Int3 low = each_max(-whole_voxels(-each_min(a, each_min(b, c))), {0, 0, 0});
    const Int3 high = each_min(whole_voxels(each_max(a, each_max(b, c))), crossings.size - Int3{1, 1, 1});
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        const Int3 ray{x << fixed_point_bits, y << fixed_point_bits, 0};
        const Vector3<i64> weights{turn(b - ray, c - ray), turn(c - ray, a - ray), turn(a - ray, b - ray)};
        const i64 least = std::min(weights.x, std::min(weights.y, weights.z));
        if (least < 0 && std::max(weights.x, std::max(weights.y, weights.z)) > 0) continue;
        for (int z = low.z; z <= high.z; ++z) {
          const Int3 centre{ray.x, ray.y, z << fixed_point_bits};
          const Triangle near{in_voxels(a - centre), in_voxels(b - centre), in_voxels(c - centre)};
          if (near.squared_distance_to({}) < 1e-13F) on_surface(x, y, z) = 1;
        }
        const int sense = side(weights.x, b, c);
        if (sense == 0 || sense != side(weights.y, c, a) || sense != side(weights.z, a, b)) continue;
        const Vec3d shares = weights.as<double>();
        const double depth = dot(shares, Int3{a.z, b.z, c.z}.as<double>()) / (shares.x + shares.y + shares.z);
        const int z = std::max(static_cast<int>(std::ceil(depth * voxels_per_fixed_unit)), 0);
        if (z < crossings.size.z) atomic_add(crossings(x, y, z), sense);
      }
    }
  }

  GYRUS_HD static Int3 whole_voxels(Int3 p) {
    return {p.x >> fixed_point_bits, p.y >> fixed_point_bits, p.z >> fixed_point_bits};
  }
  GYRUS_HD static Vec3 in_voxels(Int3 p) { return p.as<float>() * voxels_per_fixed_unit; }
  GYRUS_HD static i64 turn(Int3 a, Int3 b) { return i64{a.x} * b.y - i64{a.y} * b.x; }

  /// A ray through an edge is treated as if moved by (ε, ε²).
  GYRUS_HD static int side(i64 weight, Int3 from, Int3 to) {
    const i64 decider = weight != 0 ? weight : (from.y != to.y ? from.y - to.y : to.x - from.x);
    return decider > 0 ? 1 : (decider < 0 ? -1 : 0);
  }
};
GYRUS_KERNEL(CountRayCrossings);

struct FillBetweenCrossings {
  Grid<const i32> crossings;
  Grid<const u8> on_surface;
  Int3 corner;
  Grid<u8> inside;
  GYRUS_HD void operator()(int x, int y, int /*z*/) const {
    int winding = 0;
    for (int z = 0; z < crossings.size.z; ++z) {
      winding += crossings(x, y, z);
      if (winding != 0 && on_surface(x, y, z) == 0) inside(corner + Int3{x, y, z}) = 1;
    }
  }
};
GYRUS_KERNEL(FillBetweenCrossings);

/// Each face lowers the squared distances of the voxels within `cap` of it. They are kept as ordered bits.
struct SpreadFaceDistances {
  View<const Int3> faces;
  View<const Vec3> points;
  float cap;
  Grid<u32> nearest;
  GYRUS_HD void operator()(int face) const {
    const Triangle triangle = triangle_of(faces[face], points);
    const Vec3 low = triangle.low(), high = triangle.high();
    const Vec3 reach{cap, cap, cap};
    const Int3 first = each_max(-floor_to_int(reach - low), {0, 0, 0});
    const Int3 last = each_min(floor_to_int(high + reach), nearest.size - Int3{1, 1, 1});
    for (int z = first.z; z <= last.z; ++z) {
      for (int y = first.y; y <= last.y; ++y) {
        const float across = gap_squared(y, low.y, high.y) + gap_squared(z, low.z, high.z);
        if (across >= cap * cap) continue;
        for (int x = first.x; x <= last.x; ++x) {
          // The margin keeps rounding from making the result depend on which face came first.
          const float bound = 0.999F * (across + gap_squared(x, low.x, high.x)) - 1e-4F;
          if (ordered_bits(bound) >= atomic_load(nearest(x, y, z))) continue;
          atomic_min(nearest(x, y, z), ordered_bits(triangle.squared_distance_to(voxel_centre(x, y, z))));
        }
      }
    }
  }

  GYRUS_HD static float gap_squared(int at, float low, float high) {
    return square(static_cast<float>(at) - std::clamp(static_cast<float>(at), low, high));
  }
};
GYRUS_KERNEL(SpreadFaceDistances);

struct SignFaceDistances {
  View<const u32> nearest;
  View<const u8> inside;
  View<float> distances;
  GYRUS_HD void operator()(int i) const {
    distances[i] = std::sqrt(from_ordered_bits(nearest[i])) * (inside[i] != 0 ? 1.F : -1.F);
  }
};
GYRUS_KERNEL(SignFaceDistances);

}  // namespace gyrus
