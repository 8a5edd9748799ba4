// What mri_glmfit's command line names. mri_glmfit-sim reads the same line again from the log.
#pragma once

#include "cli/anatomy.h"
#include "stats/glm.h"

namespace gyrus {

Syntax glmfit_syntax();

/// The data, with a frame for each subject.
class Study {
 public:
  /// Relative paths are taken from `folder` if they exist there. Without `reads_data`, only the anatomy is known.
  Study(const Arguments& arguments, const Context& context, std::string folder = ".", bool reads_data = true);

  Anatomy anatomy;
  Volume y;
  /// Of a table: the cell above the subjects, the columns' names, and the subjects'.
  std::string measure;
  std::vector<std::string> columns, subjects;
  /// Whole if empty.
  std::vector<u8> mask;

  /// From the mask or label, pruned unless `prunes` is false, and inverted if asked.
  void choose_mask(bool prunes);
  /// After any logarithm and smoothing.
  Maps data(const SearchSpace& space, double fwhm) const;
  LocalTerms local_terms(const SearchSpace& space) const;

 private:
  std::string located(const std::string& path) const;
  void read_table(const std::string& path);
  std::vector<float> read_like_data(const std::string& path) const;
  void add_normalised_weights(const SearchSpace& space, LocalTerms& local) const;

  const Arguments& arguments_;
  const Context& context_;
  std::string folder_;
};

}  // namespace gyrus
