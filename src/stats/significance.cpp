#include "stats/significance.h"

#include <limits>

#include "stats/distributions.h"

namespace gyrus {
namespace {

double log_gamma(double value) {
  int sign = 0;  // plain lgamma writes a global
  return lgamma_r(value, &sign);
}

}  // namespace

FDistribution::FDistribution(double numerator_dof, double denominator_dof)
    : numerator(numerator_dof),
      denominator(denominator_dof),
      log_beta(log_gamma(numerator / 2) + log_gamma(denominator / 2) - log_gamma((numerator + denominator) / 2)) {}

double two_sided_threshold(double threshold, Tail tail) {
  return tail == Tail::both ? threshold : threshold - std::log10(2.0);
}

double Statistic::sig(double value) const {
  const double log_p = dof > 0 ? FDistribution(rows, dof).log_tail(rows == 1 ? value * value : value)
                               : log_normal_tails(std::abs(value));
  return std::copysign(log_p / ln_10, value);
}

double Statistic::at_sig(double sig) const {
  double low = 1e-12;
  double high = 1e30;
  for (int step = 0; step < 64; ++step) {
    const double middle = std::sqrt(low * high);
    (this->sig(middle) < sig ? low : high) = middle;
  }
  return high;
}

std::vector<float> fdr_adjusted(std::span<const float> sig, const std::vector<u8>& mask, Tail tail) {
  std::vector<std::pair<float, i32>> rising;
  for (int point = 0; point < std::ssize(sig); ++point) {
    if ((mask.empty() || mask[point] != 0) && !std::isnan(sig[point]))
      rising.emplace_back(height_of(sig[point], tail), point);
  }
  std::ranges::sort(rising);
  const auto count = static_cast<double>(rising.size());
  std::vector<float> adjusted(sig.size());
  double best = 0;
  double rank = count;
  for (const auto& [height, point] : rising) {
    if (height > 0) best = std::max(best, height - two_sided_threshold(0, tail) - std::log10(count / rank));
    adjusted[point] = std::copysign(static_cast<float>(best), sig[point]);
    --rank;
  }
  return adjusted;
}

double fdr_threshold(std::span<const float> sig, const std::vector<u8>& mask, Tail tail, double rate) {
  const std::vector<float> adjusted = fdr_adjusted(sig, mask, tail);
  float least = std::numeric_limits<float>::infinity();
  for (size_t point = 0; point < sig.size(); ++point) {
    if (adjusted[point] != 0 && std::abs(adjusted[point]) >= -std::log10(rate))
      least = std::min(least, std::abs(sig[point]));
  }
  return least;
}

}  // namespace gyrus
