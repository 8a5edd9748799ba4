// Linear least squares by sums: a kernel adds up the products of each sample's terms, and the host solves.
#pragma once

#include <vector>

#include "compute/kernel.h"

namespace gyrus {

constexpr int product_count(int terms) { return terms * (terms + 1) / 2; }

/// Adds the lower triangle of weight * terms * terms^T, row by row.
template <size_t Terms, size_t Count>
GYRUS_HD void add_products(const std::array<float, Terms>& terms, float weight, std::array<double, Count>& total) {
  static_assert(Count == Terms * (Terms + 1) / 2);
  size_t at = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (size_t row = 0; row < Terms; ++row) {
    const double weighted = weight * terms[row];
    for (size_t column = 0; column <= row; ++column) total[at++] += weighted * terms[column];
  }
}

/// The first twelve terms of a linearised image difference: the gradient times x, y, z and 1.
template <size_t Terms>
GYRUS_HD void set_motion_terms(std::array<float, Terms>& terms, Vec3 gradient, Vec3 place) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int k = 0; k < 3; ++k) terms[3 * k + axis] = gradient[axis] * place[k];
    terms[9 + axis] = gradient[axis];
  }
}

enum class Motion : u8 { translation, rigid, similarity, affine };

struct MotionFit {
  /// The displacement at a place p is `motion(p)`.
  Affined motion;
  /// The coefficients of the terms after the twelfth.
  std::vector<double> others;
};

/// Fits the last term by the twelve of motion and the next `other_terms`, from the sums of `add_products`.
MotionFit solve_for_motion(const std::vector<double>& products, Motion freedom, int other_terms);

/// The map whose small displacements are `motion` times `factor`. A rigid motion gives an exact rotation.
Affined exponential(const Affined& motion, double factor);

/// The root mean square distance between where two maps send a ball.
double rms_distance(const Affined& a, const Affined& b, Vec3d centre, double radius);

}  // namespace gyrus
