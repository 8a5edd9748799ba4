// Statistic maps under the null hypothesis. A repetition's map depends on the seed and its number alone.
#pragma once

#include <functional>

#include "stats/glm.h"
#include "stats/shuffles.h"

namespace gyrus {

/// The functions below refer to their space and local terms, which must outlive the result.
struct NullMaps {
  Statistic statistic;
  int repetitions = 0;
  /// Fills the maps with the repetitions from `first` on.
  std::function<void(int first, Maps& maps)> fill;
  /// How many it pays to ask for at once.
  int batch = cpu_lanes;
};

struct Noise {
  u64 seed = 0;
  double fwhm = 0;
  /// The range of uniform noise; Gaussian without it.
  std::optional<std::pair<float, float>> uniform;
};

/// Fills the maps with white Gaussian noise, as numbers `first`, `first` + 1, ... of the seed's endless series.
void draw_noise(const SearchSpace& space, u64 seed, i64 first, Maps& maps);

/// To a mean of 0 and a standard deviation of 1 over each map.
void standardise(Maps& maps);

/// The width to smooth noise by, so that estimate_smoothness finds `estimated` in `dof` maps of it. On a surface the
/// two differ, since steps follow from the vertices' area and the estimate from the edges' length.
double matching_fwhm(const SearchSpace& space, double estimated, int dof);

/// mc-z: smoothed noise. It is standardised over a surface; in a volume, where the edge is large, at each voxel.
NullMaps gaussian_fields(const SearchSpace& space, const Noise& noise, int repetitions);

/// mc-full: the test of the model's first contrast, on smoothed noise for every subject.
NullMaps noise_fits(const SearchSpace& space, const Model& model, const LocalTerms& local, const Noise& noise,
                    int repetitions);

/// What the design is shuffled against.
enum class Shuffled : u8 {
  data,
  /// Of the full model (ter Braak 1992).
  residuals,
  /// Of the model without the effect (Freedman and Lane 1983).
  null_residuals
};

struct Permutation {
  u64 seed = 0;
  Shuffled what = Shuffled::residuals;
  Exchangeability exchange;
  /// Every distinct shuffle once, if there are no more than the repetitions asked for.
  bool exhaustive = false;
};

/// Whether the contrast tests a mean, which no permutation changes.
bool needs_sign_flips(const Matrix& design, const Contrast& contrast);

/// perm: the test of the model's first contrast, with the design's rows shuffled.
NullMaps shuffled_fits(const SearchSpace& space, const Model& model, const LocalTerms& local, Maps data,
                       const Permutation& permutation, int repetitions);

}  // namespace gyrus
