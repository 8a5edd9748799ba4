// The values of neighbouring maps at one point, which a kernel handles at once: a cache line in two vector registers
// on the CPU, and one 16-byte load on the GPU.
#pragma once

#include <concepts>

#include "compute/kernel.h"

namespace gyrus {

inline constexpr int cpu_lanes = 16;
inline constexpr int gpu_lanes = 4;

#ifdef __CUDACC__
inline namespace gpu_layout {
/// nvcc loads four floats at once only where a whole float4 is copied, so these take theirs by value.
using LanePart = float4;
inline constexpr int lane_count = gpu_lanes;

GYRUS_HD inline float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
GYRUS_HD inline float4 operator*(float4 a, float4 b) { return {a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w}; }
GYRUS_HD inline float4 operator*(float4 a, float b) { return a * float4{b, b, b, b}; }
GYRUS_HD inline void raise_part(float4& a, float4 b) {
  a = {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z), fmaxf(a.w, b.w)};
}
GYRUS_HD inline void lower_part(float4& a, float4 b) {
  a = {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z), fminf(a.w, b.w)};
}
#else
inline namespace cpu_layout {
using LanePart = float __attribute__((vector_size(32)));
inline constexpr int lane_count = cpu_lanes;

inline void raise_part(LanePart& a, const LanePart& b) { a = b > a ? b : a; }
inline void lower_part(LanePart& a, const LanePart& b) { a = b < a ? b : a; }
#endif

struct alignas(lane_count * sizeof(float)) Lanes {
  static constexpr int part_count = lane_count * sizeof(float) / sizeof(LanePart);
  LanePart parts[part_count];

  GYRUS_HD float& operator[](int lane) { return reinterpret_cast<float*>(parts)[lane]; }
  GYRUS_HD float operator[](int lane) const { return reinterpret_cast<const float*>(parts)[lane]; }

  GYRUS_HD void operator+=(const Lanes& other) {
    for (int k = 0; k < part_count; ++k) parts[k] = parts[k] + other.parts[k];
  }
  GYRUS_HD void operator*=(float factor) {
    for (int k = 0; k < part_count; ++k) parts[k] = parts[k] * factor;
  }
  GYRUS_HD void operator*=(const Lanes& other) {
    for (int k = 0; k < part_count; ++k) parts[k] = parts[k] * other.parts[k];
  }
  GYRUS_HD void add_product(const Lanes& a, float b) {
    for (int k = 0; k < part_count; ++k) parts[k] = parts[k] + a.parts[k] * b;
  }
  GYRUS_HD void add_product(const Lanes& a, const Lanes& b) {
    for (int k = 0; k < part_count; ++k) parts[k] = parts[k] + a.parts[k] * b.parts[k];
  }
  GYRUS_HD void raise_to(const Lanes& other) {
    for (int k = 0; k < part_count; ++k) raise_part(parts[k], other.parts[k]);
  }
  GYRUS_HD void lower_to(const Lanes& other) {
    for (int k = 0; k < part_count; ++k) lower_part(parts[k], other.parts[k]);
  }
  /// Part by part, which keeps a sum in registers where copying the whole would not.
  GYRUS_HD void set(const Lanes& other) {
    for (int k = 0; k < part_count; ++k) parts[k] = other.parts[k];
  }
};

}  // namespace

/// A kernel's window on Maps. `group` counts Lanes.
template <class T>
struct MapsView {
  T* values = nullptr;
  int stride = 0;

  GYRUS_HD explicit operator bool() const { return values != nullptr; }
  template <std::same_as<const float> Constant>
  GYRUS_HD operator MapsView<Constant>() const {
    return {values, stride};
  }
  GYRUS_HD T& operator()(int point, int map) const { return values[i64{point} * stride + map]; }
  GYRUS_HD auto& lanes(int point, int group) const {
    using Target = std::conditional_t<std::is_const_v<T>, const Lanes, Lanes>;
    return reinterpret_cast<Target*>(values + i64{point} * stride)[group];
  }
  GYRUS_HD MapsView from_map(int first) const { return {values + first, stride}; }
};

using MapsIn = MapsView<const float>;
using MapsOut = MapsView<float>;

/// Points in runs, of which a kernel's index takes one.
struct Runs {
  int points = 0, length = 1;

  GYRUS_HD int count() const { return (points + length - 1) / length; }
  GYRUS_HD int begin(int run) const { return run * length; }
  GYRUS_HD int end(int run) const { return std::min(points, begin(run) + length); }
};

}  // namespace gyrus
