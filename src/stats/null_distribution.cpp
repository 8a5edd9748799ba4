#include "stats/null_distribution.h"

#include "base/error.h"
#include "stats/distributions.h"

namespace gyrus {
namespace {

/// Values this close are ties: FreeSurfer writes six digits, and a shuffle that changes nothing is fitted in floats.
constexpr double tie_share = 1e-5;

/// The least k at which Binomial(trials, p) has gathered `probability`.
int binomial_quantile(int trials, double p, double probability) {
  if (p >= 1) return trials;
  int low = 0;
  for (int high = trials; low < high;) {
    const int k = low + (high - low) / 2;
    // The chance of at most k successes is the tail of an F distribution.
    const double odds = p / (1 - p) * (trials - k) / (k + 1);
    if (FDistribution(2.0 * (k + 1), 2.0 * (trials - k)).log_tail(odds) >= std::log(probability)) {
      high = k;
    } else {
      low = k + 1;
    }
  }
  return low;
}

}  // namespace

ClusterRule NullDistribution::rule_for_statistic() const {
  ClusterRule result = rule;
  result.threshold = static_cast<float>(statistic.at_sig(two_sided_threshold(threshold, rule.tail)));
  return result;
}

void NullDistribution::add(const std::vector<MapSummary>& summaries) {
  const bool is_t = statistic.rows == 1 && statistic.dof > 0;
  for (const auto& [clusters, largest, extreme] : summaries) {
    const double sign = rule.tail == Tail::both || extreme >= 0 ? 1 : -1;
    const double value = std::abs(extreme);
    repetitions.push_back({clusters, largest, sign * statistic.sig(value), sign * (is_t ? value * value : value)});
  }
}

void NullDistribution::merge(const NullDistribution& other) {
  const auto require = [](bool same, const char* what) {
    if (!same) throw Error("it differs in its {} from the simulation before it, so they cannot be merged", what);
  };
  require(type == other.type && counting == other.counting && counting != Counting::exhaustive, "type");
  require(subject == other.subject && hemisphere == other.hemisphere && touching == other.touching, "anatomy");
  require(contrast == other.contrast, "contrast");
  require(threshold == other.threshold && rule.tail == other.rule.tail, "threshold or sign");
  require(rule.measure == other.rule.measure && rule.step == other.rule.step &&
              rule.extent_power == other.rule.extent_power && rule.height_power == other.rule.height_power,
          "cluster measure");
  require(null_fwhm == other.null_fwhm && variance_fwhm == other.variance_fwhm, "FWHM");
  require(std::abs(search_size - other.search_size) <= 0.01, "search space");
  repetitions.insert(repetitions.end(), other.repetitions.begin(), other.repetitions.end());
}

void simulate(const SearchSpace& space, const NullMaps& maps, NullDistribution& null,
              const std::function<void()>& after_batch) {
  const Range range(space.device(), "simulation");
  null.statistic = maps.statistic;
  const ClusterRule rule = null.rule_for_statistic();
  const ClusterFinder finder(space);
  Maps batch;
  for (int first = 0; first < maps.repetitions; first += maps.batch) {
    const int count = std::min(maps.batch, maps.repetitions - first);
    if (batch.count() != count) batch = Maps(space.device(), space.count(), count);
    maps.fill(first, batch);
    null.add(finder.summarise(batch, rule));
    after_batch();
  }
}

CorrectedP::CorrectedP(std::vector<double> values, Counting counting, int spaces)
    : ascending_(std::move(values)), counting_(counting), spaces_(std::max(spaces, 1)) {
  std::ranges::sort(ascending_);
}

CorrectedP CorrectedP::of_clusters(const NullDistribution& null, int spaces) {
  std::vector<double> values;
  for (const Repetition& repetition : null.repetitions) values.push_back(repetition.largest);
  return {std::move(values), null.counting, spaces};
}

CorrectedP CorrectedP::of_points(const NullDistribution& null, int spaces) {
  std::vector<double> values;
  for (const Repetition& repetition : null.repetitions)
    values.push_back(height_of(static_cast<float>(repetition.extreme_sig), null.rule.tail));
  return {std::move(values), null.counting, spaces};
}

double CorrectedP::share(double observed) const {
  const double margin = tie_share * std::abs(observed);
  const i64 reaching = ascending_.end() - std::ranges::lower_bound(ascending_, observed - margin);
  const i64 beyond = ascending_.end() - std::ranges::upper_bound(ascending_, observed + margin);
  const auto count = static_cast<double>(ascending_.size());
  if (counting_ == Counting::with_observed) return static_cast<double>(reaching + 1) / (count + 1);
  return static_cast<double>(std::max<i64>(counting_ == Counting::exhaustive ? reaching : (reaching + beyond) / 2, 1)) /
         count;
}

double CorrectedP::over_spaces(double p) const { return spaces_ == 1 ? p : 1 - std::pow(1 - p, spaces_); }

std::pair<double, double> CorrectedP::interval(double observed) const {
  const double p = share(observed);
  const auto limit = [&](double probability) {
    const auto count = static_cast<int>(ascending_.size());
    return over_spaces(counting_ == Counting::exhaustive ? p : 1.0 * binomial_quantile(count, p, probability) / count);
  };
  return {limit(0.1), limit(0.9)};
}

double CorrectedP::critical_value(double alpha) const {
  const auto found = std::ranges::partition_point(
      ascending_, [&](double value) { return (*this)(value + 3 * tie_share * std::abs(value) + 1e-9) > alpha; });
  return found == ascending_.end() ? INFINITY : *found;
}

}  // namespace gyrus
