// The largest clusters of a simulation's repetitions, as a CSD file holds them, and the p-values that follow.
#pragma once

#include "stats/clusters.h"
#include "stats/null_maps.h"

namespace gyrus {

struct Repetition {
  int clusters = 0;
  double largest = 0;
  /// At the point of greatest height. The statistic is z, or F with the sign of a one-sided test.
  double extreme_sig = 0, extreme_statistic = 0;
};

/// How the repetitions that reach an observed value become its p.
enum class Counting : u8 {
  /// FreeSurfer's: ties count half, and at least one counts.
  mid_point,
  /// The observed data count as one more repetition.
  with_observed,
  /// They are among the repetitions already.
  exhaustive
};

struct NullDistribution {
  /// mc-z, mc-full, perm, or null-z from mri_mcsim
  std::string type;
  /// Empty for a volume.
  std::string subject, hemisphere;
  std::string contrast = "NA";
  i64 seed = 0;
  /// In sig, before any shift for one tail.
  double threshold = 0;
  /// Its own threshold is unused.
  ClusterRule rule;
  double search_size = 0, null_fwhm = 0, variance_fwhm = 0;
  Statistic statistic;
  Counting counting = Counting::mid_point;
  /// FreeSurfer's files do not tell.
  std::optional<Touching> touching;
  std::vector<Repetition> repetitions;

  /// The rule for a map of the statistic.
  ClusterRule rule_for_statistic() const;
  void add(const std::vector<MapSummary>& summaries);
  /// Throws unless `other` is another run of the same simulation.
  void merge(const NullDistribution& other);
};

/// Adds the repetitions to `null`, and calls `after_batch` now and then. If a launch throws, those finished are there.
void simulate(
    const SearchSpace& space, const NullMaps& maps, NullDistribution& null,
    const std::function<void()>& after_batch = [] {});

/// Family-wise p-values from one quantity of each repetition.
class CorrectedP {
 public:
  /// Of a cluster's size, mass or enhanced value, corrected further for `spaces` independent searches.
  static CorrectedP of_clusters(const NullDistribution& null, int spaces);
  /// Of a single point's height in sig.
  static CorrectedP of_points(const NullDistribution& null, int spaces);

  double operator()(double observed) const { return over_spaces(share(observed)); }
  /// The central 80 % of what other seeds would give, which FreeSurfer calls 90 %.
  std::pair<double, double> interval(double observed) const;
  /// The least of the repetitions' values past which p is at most `alpha`.
  double critical_value(double alpha) const;

 private:
  CorrectedP(std::vector<double> values, Counting counting, int spaces);
  double share(double observed) const;
  double over_spaces(double p) const;

  std::vector<double> ascending_;
  Counting counting_;
  int spaces_;
};

}  // namespace gyrus
