// The force law and the integrator, for both back ends. G is 1.
#pragma once

#include "compute/kernel.h"

namespace gyrus::nbody {

template <class Real>
struct alignas(4 * sizeof(Real)) PointMass {
  Vector3<Real> position;
  Real mass;
};

/// Good to about seven digits, for `value` in the range of a float.
template <class Real>
GYRUS_HD Real rough_inverse_root(Real value) {
#ifdef __CUDA_ARCH__
  // One instruction; rsqrt() wraps it in several that rescue subnormal numbers.
  Real result;
  if constexpr (std::is_same_v<Real, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(value));
  }
  return result;
#else
  return 1 / std::sqrt(static_cast<float>(value));
#endif
}

enum class Field : u8 { acceleration, potential };

/// Sources are added up a tile at a time, which also keeps the rounding of a million terms small.
inline constexpr int tile_size = 256;

/// The field at each body, from all the others. Its loops are in gravity_lanes.h and gravity_tiles.cuh.
template <class Number, Field Kind>
struct SumField {
  using Real = Number;
  static constexpr int components = Kind == Field::acceleration ? 3 : 1;
  using Value = std::array<Real, components>;

  View<const PointMass<Real>> bodies;
  Real squared_softening;
  /// The bodies are cut into slices of whole tiles, so that a GPU has many pairs of slices to work on.
  int slices;
  /// By the sources' slice, component and body.
  View<Real> field;

  GYRUS_HD int slice_start(int slice) const {
    const int tiles = (bodies.size() + tile_size - 1) / tile_size;
    return std::min(slice * tiles / slices * tile_size, bodies.size());
  }

  GYRUS_HD Real& result(int slice, int component, int body) const {
    return field[(i64{slice} * components + component) * bodies.size() + body];
  }

  /// A body is put at distance 1 from itself, where without softening 0 would make a NaN.
  GYRUS_HD Real squared_distance(Vector3<Real> gap, bool is_itself) const {
    return (is_itself ? 1 : squared_softening) + square(gap.x) + square(gap.y) + square(gap.z);
  }

  /// 1 / distance³, or 1 / distance for the potential, from `rough_inverse_root(squared)` and with no division.
  GYRUS_HD static Real falloff(Real squared, Real inverse) {
    constexpr int power = Kind == Field::acceleration ? 3 : 1;
    const Real rough = power == 1 ? inverse : inverse * square(inverse);
    if constexpr (std::is_same_v<Real, float>) {
      return rough;
    } else {
      // Three terms of the series of (1 - error)^(-power / 2) leave less than a double's rounding.
      const Real error = 1 - squared * square(inverse);
      return rough * (1 + error * (power / 2.0 + error * (power * (power + 2) / 8.0)));
    }
  }

  /// `strength` is the source's mass times the falloff, and `gap` leads to the source.
  GYRUS_HD static void add(Real strength, Vector3<Real> gap, Value& total) {
    if constexpr (Kind == Field::acceleration) {
      total = {total[0] + strength * gap.x, total[1] + strength * gap.y, total[2] + strength * gap.z};
    } else {
      total[0] -= strength;
    }
  }

  GYRUS_HD Real sum_of_slices(int component, int body) const {
    Real total = 0;
    for (int slice = 0; slice < slices; ++slice) total += result(slice, component, body);
    return total;
  }
};

template <class Real>
struct Drift {
  View<PointMass<Real>> bodies;
  View<const Vector3<Real>> velocities;
  Real time;
  GYRUS_HD void operator()(int body) const { bodies[body].position += velocities[body] * time; }
};
GYRUS_KERNEL(Drift<float>);
GYRUS_KERNEL(Drift<double>);

template <class Real>
struct Kick {
  SumField<Real, Field::acceleration> pull;
  View<Vector3<Real>> velocities;
  Real time;
  GYRUS_HD void operator()(int body) const {
    velocities[body] +=
        Vector3<Real>{pull.sum_of_slices(0, body), pull.sum_of_slices(1, body), pull.sum_of_slices(2, body)} * time;
  }
};
GYRUS_KERNEL(Kick<float>);
GYRUS_KERNEL(Kick<double>);

/// Kinetic energy, potential energy, the momentum's three components, and the sum of the momenta's sizes.
template <class Real>
struct AddUpInvariants {
  static constexpr int sums = 6;
  SumField<Real, Field::potential> potential;
  View<const Vector3<Real>> velocities;
  GYRUS_HD void operator()(int body, Sums<sums>& total) const {
    const double mass = potential.bodies[body].mass;
    const Vec3d velocity = velocities[body].template as<double>();
    total[0] += mass * dot(velocity, velocity) / 2;
    total[1] += mass * potential.sum_of_slices(0, body) / 2;
    for (int axis = 0; axis < 3; ++axis) total[2 + axis] += mass * velocity[axis];
    total[5] += mass * length(velocity);
  }
};
GYRUS_KERNEL(AddUpInvariants<float>);
GYRUS_KERNEL(AddUpInvariants<double>);

}  // namespace gyrus::nbody

#ifdef __CUDACC__
#include "nbody/gravity_tiles.cuh"
#endif

namespace gyrus::nbody {

#define GYRUS_FIELD_KERNEL(...) GYRUS_TUNED_KERNEL((&launch_tiles<__VA_ARGS__>), __VA_ARGS__)
GYRUS_FIELD_KERNEL(SumField<float, Field::acceleration>);
GYRUS_FIELD_KERNEL(SumField<double, Field::acceleration>);
GYRUS_FIELD_KERNEL(SumField<float, Field::potential>);
GYRUS_FIELD_KERNEL(SumField<double, Field::potential>);

}  // namespace gyrus::nbody
