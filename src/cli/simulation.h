// Simulations as commands run them: their flags, their progress, and their files.
#pragma once

#include "cli/glm_inputs.h"
#include "stats/null_distribution.h"

namespace gyrus {

inline constexpr int most_repetitions = 1'000'000;

/// `own`, and the flags that mri_glmfit and mri_glmfit-sim share.
std::vector<Option> with_simulation_options(std::vector<Option> own);

/// --tfce-step, --tfce-e and --tfce-h
std::vector<Option> tfce_options();
ClusterRule tfce_rule(const Arguments& arguments, Tail tail);

/// --seed, or else one that follows from the name, so that a run repeats and jobs of other names differ.
i64 seed_of(const Arguments& arguments, const std::string& name);

/// A cluster-forming threshold in sig.
double checked_threshold(const Arguments& arguments, const std::string& name, size_t index);

/// From --bonferroni, --2spaces or --3spaces.
int spaces_of(const Arguments& arguments);

/// Where mri_mcsim stores a table, such as fwhm10/abs/th30.
std::string table_folder(double fwhm, Tail tail, double threshold);

void warn_of_gaussian_null(const Context& context);

/// What the header of a simulation in this space says of it.
NullDistribution null_header(const Anatomy& anatomy, const SearchSpace& space, Touching touching);

/// Shows how far a long run is, and calls `save` now and then, at the end, and after SIGINT or SIGTERM, which then
/// end the command. `work` is given a function to call with the number done.
void run_with_checkpoints(const Context& context, const std::string& activity, int total,
                          const std::function<void(const std::function<void(int)>&)>& work,
                          const std::function<void()>& save);

struct SimulationRequest {
  /// mc-z, mc-full or perm
  std::string type;
  int repetitions = 0;
  double threshold = 0;
  Tail tail = Tail::both;
  /// Names the default seed.
  std::string base;
  double noise_fwhm = 0, data_fwhm = 0;
  Shuffled shuffled_by_default = Shuffled::data;
  Touching touching = Touching::by_faces;
};

/// Simulates a model's contrasts, one at a time. It refers to all that it is given.
class Simulator {
 public:
  Simulator(const Arguments& arguments, const Context& context, const SimulationRequest& request, const Study& study,
            const SearchSpace& space, const Model& model);

  void run(const Contrast& contrast, const std::string& csd_path);

 private:
  Permutation permutation_for(const Contrast& contrast) const;
  NullMaps null_maps(const Contrast& contrast, NullDistribution& null) const;

  const Arguments& arguments_;
  const Context& context_;
  const SimulationRequest& request_;
  const Study& study_;
  const SearchSpace& space_;
  const Model& model_;
  LocalTerms local_;
  /// mc-z knows no design, so its last result may serve again.
  NullDistribution last_;
};

}  // namespace gyrus
