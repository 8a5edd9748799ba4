#include "registration/joint_histogram.h"

#include <functional>
#include <numeric>

namespace gyrus {
namespace {

using Table = std::vector<double>;
using PointMerit = std::function<double(int movable, int target)>;

/// Probabilities, blurred by [1 2 1] each way and nowhere zero.
Table smoothed_shares(const std::vector<i64>& counts, int bins) {
  const auto total = static_cast<double>(std::max<i64>(std::accumulate(counts.begin(), counts.end(), i64{0}), 1));
  Table shares(bins * bins, 1e-7);
  for (int k = 0; k < std::ssize(counts); ++k) {
    if (counts[k] == 0) continue;
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) {
        shares[std::clamp(k / bins % bins + j, 0, bins - 1) * bins + std::clamp(k % bins + i, 0, bins - 1)] +=
            static_cast<double>(counts[k] * (2 - i * i) * (2 - j * j)) / (16 * total);
      }
    }
  }
  return shares;
}

std::vector<Vec3> slopes_of(const PointMerit& merit, int bins) {
  std::vector<Vec3> slopes;
  const auto inside = [&](int bin) { return std::clamp(bin, 0, bins - 1); };
  for (int b = 0; b < bins; ++b) {
    for (int a = 0; a < bins; ++a) {
      slopes.push_back(
          Vec3d{merit(inside(a + 1), b) - merit(inside(a - 1), b), merit(a, inside(b + 1)) - merit(a, inside(b - 1)), 0}
              .as<float>() /
          2);
    }
  }
  return slopes;
}

double entropy(const Table& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0, [](double sum, double p) { return sum - p * std::log(p); });
}

/// The mutual information of a bivariate normal, which rises with the squared correlation.
JointMerit correlation_merit(const Table& joint, int bins) {
  const auto mean_of = [&](const PointMerit& term) {
    double total = 0;
    for (int k = 0; k < bins * bins; ++k) total += joint[k] * term(k % bins, k / bins);
    return total;
  };
  const double mean_a = mean_of([](int a, int) { return a; });
  const double mean_b = mean_of([](int, int b) { return b; });
  const double spread_a = std::sqrt(mean_of([&](int a, int) { return square(a - mean_a); }));
  const double spread_b = std::sqrt(mean_of([&](int, int b) { return square(b - mean_b); }));
  const double r = mean_of([&](int a, int b) { return (a - mean_a) * (b - mean_b); }) / (spread_a * spread_b);
  const auto merit = [&](int a, int b) {
    const double u = (a - mean_a) / spread_a;
    const double v = (b - mean_b) / spread_b;
    return (2 * r * u * v - r * r * (u * u + v * v)) / (2 * (1 - r * r));
  };
  return {r * r, slopes_of(merit, bins)};
}

/// How one scan's bin follows from the other's: its mean for each of those, and the variance that is left.
struct Regression {
  Table means;
  double left = 0, explained = 0;
};

/// `share(given, predicted)` reads the joint table.
Regression regress(const PointMerit& share, int bins) {
  Regression fit{Table(bins)};
  double mean = 0;
  double squares = 0;
  for (int given = 0; given < bins; ++given) {
    double weight = 0;
    for (int bin = 0; bin < bins; ++bin) {
      weight += share(given, bin);
      fit.means[given] += share(given, bin) * bin;
      squares += share(given, bin) * bin * bin;
    }
    mean += fit.means[given];
    fit.means[given] /= weight;
    for (int bin = 0; bin < bins; ++bin) fit.left += share(given, bin) * square(bin - fit.means[given]);
  }
  fit.explained = 1 - fit.left / (squares - mean * mean);
  return fit;
}

JointMerit correlation_ratio_merit(const Table& joint, int bins) {
  const Regression target = regress([&](int a, int b) { return joint[b * bins + a]; }, bins);
  const Regression movable = regress([&](int b, int a) { return joint[b * bins + a]; }, bins);
  // In units of the variance left, so that the slopes are those of a log-likelihood, as for the other costs.
  const double scale = 0.5 / (2 - target.explained - movable.explained);
  const auto merit = [&](int a, int b) {
    return -scale * (square(b - target.means[a]) * (1 - target.explained) / target.left +
                     square(a - movable.means[b]) * (1 - movable.explained) / movable.left);
  };
  return {target.explained + movable.explained, slopes_of(merit, bins)};
}

}  // namespace

JointMerit joint_merit(const std::vector<i64>& counts, int bins, RegistrationCost cost) {
  const Table joint = smoothed_shares(counts, bins);
  if (cost == RegistrationCost::correlation) return correlation_merit(joint, bins);
  if (cost == RegistrationCost::correlation_ratio) return correlation_ratio_merit(joint, bins);
  Table movable(bins);
  Table target(bins);
  for (int k = 0; k < bins * bins; ++k) {
    movable[k % bins] += joint[k];
    target[k / bins] += joint[k];
  }
  const double apart = entropy(movable) + entropy(target);
  const bool normalized = cost == RegistrationCost::normalized_mutual_information;
  const double ratio = normalized ? apart / entropy(joint) : 1;
  const auto merit = [&](int a, int b) {
    return ratio * std::log(joint[b * bins + a]) - std::log(movable[a] * target[b]);
  };
  return {normalized ? ratio : apart - entropy(joint), slopes_of(merit, bins)};
}

}  // namespace gyrus
