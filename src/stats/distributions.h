// Tail probabilities as logarithms, so that none underflows, for kernels and host code alike.
#pragma once

#include "compute/math.h"

namespace gyrus {

inline constexpr double ln_10 = 2.302585092994046;

/// Of the two tails of the standard normal beyond z >= 0.
GYRUS_HD inline double log_normal_tails(double z) {
  if (z < 30) return std::log(std::erfc(z / std::sqrt(2.0)));
  const double w = 1 / (z * z);
  return -z * z / 2 - std::log(z * std::sqrt(pi / 2)) + std::log1p(w * (-1 + w * (3 - 15 * w)));
}

/// The inverse of log_normal_tails, by Newton's method, which approaches it from above.
GYRUS_HD inline double normal_deviate(double log_p) {
  if (!(log_p < 0)) return 0;
  double z = std::sqrt(-2 * log_p);
  for (int step = 0; step < 20 && z < 1e4; ++step) {
    const double tails = log_normal_tails(z);
    const double change = (tails - log_p) * std::sqrt(pi / 2) * std::exp(tails + z * z / 2);
    z = std::max(z + change, 0.0);
    if (std::abs(change) < 1e-5 * z) break;
  }
  return z;
}

/// F(numerator, denominator). Its tail is an incomplete beta function.
struct FDistribution {
  double numerator = 1, denominator = 1;
  double log_beta = 0;

  FDistribution(double numerator_dof, double denominator_dof);

  GYRUS_HD double log_tail(double f) const {
    if (!(f > 0)) return 0;
    const double odds = numerator * f / denominator;
    const double a = denominator / 2;
    const double b = numerator / 2;
    const double x = 1 / (1 + odds);
    const double log_front = -a * std::log1p(odds) - b * std::log1p(1 / odds) - log_beta;
    if (x < (a + 1) / (a + b + 2)) return log_front - std::log(a * continued_fraction(a, b, x));
    return std::log1p(-std::exp(log_front) / (b * continued_fraction(b, a, odds * x)));
  }

 private:
  /// 1 + d1 / (1 + d2 / (1 + ...)) of the incomplete beta function, by the recurrence of its convergents.
  GYRUS_HD static double continued_fraction(double a, double b, double x) {
    double value = 1;
    double earlier_top = 1;
    double earlier_bottom = 0;
    for (int k = 1; k < 100000; ++k) {
      const int m = k / 2;
      const double d = x * (k % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) / ((a + k - 1) * (a + k));
      const double scale = 1 / (1 + d * earlier_bottom);
      const double next = (value + d * earlier_top) * scale;
      if (k % 2 == 0 && std::abs(next - value) < 1e-13 * std::abs(next)) return next;
      earlier_top = value * scale;
      earlier_bottom = scale;
      value = next;
    }
    return value;
  }
};

}  // namespace gyrus
