#pragma once

#include "compute/kernel.h"

namespace gyrus {

/// A kernel's window on a volume, x fastest. Points are in voxels; whole numbers are voxel centres.
template <class T>
struct Grid {
  using Value = std::remove_const_t<T>;
  /// What interpolation gives: Vec3 for Vec3, and float for numbers.
  using Real = std::conditional_t<std::is_arithmetic_v<Value>, float, Value>;

  View<T> values;
  Int3 size;

  template <class Constant>
    requires(std::is_same_v<Constant, const T> && !std::is_const_v<T>)
  GYRUS_HD operator Grid<Constant>() const {
    return {values, size};
  }

  GYRUS_HD bool empty() const { return values.empty(); }
  GYRUS_HD i64 index(int x, int y, int z) const { return (i64{z} * size.y + y) * size.x + x; }
  GYRUS_HD i64 index(Int3 p) const { return index(p.x, p.y, p.z); }
  GYRUS_HD Int3 position(int index) const { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }
  GYRUS_HD T& operator[](i64 index) const { return values[index]; }
  GYRUS_HD T& operator()(int x, int y, int z) const { return values[index(x, y, z)]; }
  GYRUS_HD T& operator()(Int3 p) const { return values[index(p)]; }

  GYRUS_HD bool contains(Int3 p) const {
    return static_cast<u32>(p.x) < static_cast<u32>(size.x) && static_cast<u32>(p.y) < static_cast<u32>(size.y) &&
           static_cast<u32>(p.z) < static_cast<u32>(size.z);
  }

  GYRUS_HD Value at_or(Int3 p, Value outside = {}) const { return contains(p) ? (*this)(p) : outside; }
  GYRUS_HD Value clamped(Int3 p) const { return (*this)(each_min(each_max(p, {0, 0, 0}), size - Int3{1, 1, 1})); }
  GYRUS_HD Value nearest(Vec3 p, Value outside = {}) const { return at_or(round_to_int(p), outside); }

  /// Trilinear, with zeros outside the grid.
  GYRUS_HD Real linear(Vec3 p) const {
    const Int3 low = floor_to_int(p);
    return blend(corners(low), p - low.as<float>());
  }

  /// Trilinear, with the edge's values outside the grid.
  GYRUS_HD Real linear_clamped(Vec3 p) const {
    return linear(each_min(each_max(p, {0, 0, 0}), (size - Int3{1, 1, 1}).template as<float>()));
  }

  /// `linear`, and its exact gradient per voxel.
  GYRUS_HD float linear(Vec3 p, Vec3& gradient) const {
    const Int3 low = floor_to_int(p);
    const Vec3 t = p - low.as<float>();
    const auto c = corners(low);
    gradient = {mix(mix(c[1] - c[0], c[3] - c[2], t.y), mix(c[5] - c[4], c[7] - c[6], t.y), t.z),
                mix(mix(c[2] - c[0], c[3] - c[1], t.x), mix(c[6] - c[4], c[7] - c[5], t.x), t.z),
                mix(mix(c[4] - c[0], c[5] - c[1], t.x), mix(c[6] - c[2], c[7] - c[3], t.x), t.y)};
    return blend(c, t);
  }

  /// The cell's eight values, x fastest.
  GYRUS_HD std::array<Real, 8> corners(Int3 low) const {
    std::array<Real, 8> c{};
    if (contains(low) && low.x + 1 < size.x && low.y + 1 < size.y && low.z + 1 < size.z) {
      const i64 first = index(low);
      for (int k = 0; k < 8; ++k) c[k] = static_cast<Real>(values[first + index(k % 2, k / 2 % 2, k / 4)]);
    } else {
      for (int k = 0; k < 8; ++k) c[k] = static_cast<Real>(at_or(low + Int3{k % 2, k / 2 % 2, k / 4}));
    }
    return c;
  }

  GYRUS_HD static Real mix(Real a, Real b, float t) { return a + (b - a) * t; }
  GYRUS_HD static Real blend(const std::array<Real, 8>& c, Vec3 t) {
    return mix(mix(mix(c[0], c[1], t.x), mix(c[2], c[3], t.x), t.y),
               mix(mix(c[4], c[5], t.x), mix(c[6], c[7], t.x), t.y), t.z);
  }
};

GYRUS_HD inline Vec3 voxel_centre(int x, int y, int z) { return Int3{x, y, z}.as<float>(); }

/// Step k of the six to a face neighbour: +x, -x, +y, -y, +z, -z.
GYRUS_HD inline Int3 face_step(int k) {
  const int sign = 1 - 2 * (k % 2);
  return {k / 2 == 0 ? sign : 0, k / 2 == 1 ? sign : 0, k / 2 == 2 ? sign : 0};
}

}  // namespace gyrus
