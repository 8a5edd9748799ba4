// Small vectors and affine maps for kernels and host code alike. Kernels may also use <cmath>, std::array,
// std::min, std::max and std::clamp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "compute/portable.h"

namespace gyrus {

inline constexpr double pi = 3.14159265358979323846;

template <class T>
struct Vector3 {
  T x{}, y{}, z{};

  GYRUS_HD constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  GYRUS_HD constexpr T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  template <class U>
  GYRUS_HD constexpr Vector3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  GYRUS_HD friend constexpr bool operator==(Vector3 a, Vector3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  GYRUS_HD friend constexpr Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  GYRUS_HD friend constexpr Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  GYRUS_HD friend constexpr Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
  GYRUS_HD friend constexpr Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  GYRUS_HD friend constexpr Vector3 operator*(T s, Vector3 a) { return a * s; }
  GYRUS_HD friend constexpr Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  GYRUS_HD constexpr Vector3& operator+=(Vector3 b) { return *this = *this + b; }
  GYRUS_HD constexpr Vector3& operator-=(Vector3 b) { return *this = *this - b; }
  GYRUS_HD constexpr Vector3& operator*=(T s) { return *this = *this * s; }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;
using Int3 = Vector3<int>;

template <class T>
GYRUS_HD constexpr T square(T value) {
  return value * value;
}

template <class T>
GYRUS_HD constexpr T dot(Vector3<T> a, Vector3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
GYRUS_HD constexpr Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
GYRUS_HD T length(Vector3<T> a) {
  return std::sqrt(dot(a, a));
}

/// The zero vector stays zero.
template <class T>
GYRUS_HD Vector3<T> normalized(Vector3<T> a) {
  const T size = length(a);
  return size > 0 ? a * (1 / size) : a;
}

template <class T>
GYRUS_HD constexpr Vector3<T> each_min(Vector3<T> a, Vector3<T> b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

template <class T>
GYRUS_HD constexpr Vector3<T> each_max(Vector3<T> a, Vector3<T> b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

template <class T>
GYRUS_HD constexpr Vector3<T> each_product(Vector3<T> a, Vector3<T> b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

GYRUS_HD inline int floor_to_int(float value) { return static_cast<int>(std::floor(value)); }
GYRUS_HD inline int round_to_int(float value) { return floor_to_int(value + 0.5F); }
GYRUS_HD inline Int3 floor_to_int(Vec3 p) { return {floor_to_int(p.x), floor_to_int(p.y), floor_to_int(p.z)}; }
GYRUS_HD inline Int3 round_to_int(Vec3 p) { return {round_to_int(p.x), round_to_int(p.y), round_to_int(p.z)}; }

/// p -> x * p.x + y * p.y + z * p.z + offset: the members are the matrix's columns. The default is the identity.
template <class T>
struct AffineOf {
  Vector3<T> x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, offset{};

  GYRUS_HD constexpr Vector3<T> linear(Vector3<T> p) const { return x * p.x + y * p.y + z * p.z; }
  GYRUS_HD constexpr Vector3<T> transposed_linear(Vector3<T> p) const { return {dot(x, p), dot(y, p), dot(z, p)}; }
  GYRUS_HD constexpr Vector3<T> operator()(Vector3<T> p) const { return linear(p) + offset; }
  GYRUS_HD constexpr T determinant() const { return dot(x, cross(y, z)); }

  GYRUS_HD constexpr Vector3<T>& column(int index) {
    return index == 0 ? x : (index == 1 ? y : (index == 2 ? z : offset));
  }
  GYRUS_HD constexpr Vector3<T> column(int index) const {
    return index == 0 ? x : (index == 1 ? y : (index == 2 ? z : offset));
  }

  GYRUS_HD constexpr AffineOf inverse() const {
    const T scale = 1 / determinant();
    const Vector3<T> a = cross(y, z) * scale;
    const Vector3<T> b = cross(z, x) * scale;
    const Vector3<T> c = cross(x, y) * scale;
    return {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {-dot(a, offset), -dot(b, offset), -dot(c, offset)}};
  }

  template <class U>
  GYRUS_HD constexpr AffineOf<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>(), offset.template as<U>()};
  }

  /// First b, then a.
  GYRUS_HD friend constexpr AffineOf operator*(const AffineOf& a, const AffineOf& b) {
    return {a.linear(b.x), a.linear(b.y), a.linear(b.z), a(b.offset)};
  }

  GYRUS_HD static constexpr AffineOf translation(Vector3<T> by) { return {.offset = by}; }
  GYRUS_HD static constexpr AffineOf scaling(Vector3<T> by) { return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}, {}}; }

  /// About the direction of `turn`, by its length in radians.
  GYRUS_HD static AffineOf rotation(Vector3<T> turn) {
    const T angle = length(turn);
    const Vector3<T> axis = normalized(turn);
    AffineOf result;
    for (int k = 0; k < 3; ++k) {
      const Vector3<T> v = result.column(k);
      result.column(k) =
          v * std::cos(angle) + cross(axis, v) * std::sin(angle) + axis * (dot(axis, v) * (1 - std::cos(angle)));
    }
    return result;
  }
};

using Affine = AffineOf<float>;
using Affined = AffineOf<double>;

}  // namespace gyrus
