// A study's classes, covariates and subjects, as an FSGD file holds them, and the design that follows.
#pragma once

#include <optional>

#include "stats/model.h"

namespace gyrus {

/// Whether each class has its own slopes (DODS) or all have the same (DOSS).
enum class Slopes : bool { different, same };

/// Each `line` is the file's, for messages.
struct GroupDescriptor {
  struct Class {
    std::string name;
    /// A plot marker and a colour, if given.
    std::vector<std::string> style;
    int line = 0;
  };
  struct Subject {
    std::string name;
    size_t class_index = 0;
    std::vector<double> values;
    int line = 0;
  };
  /// A covariate that each subject's folder holds: in `file`, the value of the row that has `key`.
  struct StoredVariable {
    std::string file, key;
    int key_column = 0, value_column = 0;
  };

  std::vector<Class> classes;
  std::vector<std::string> variables;
  int variables_line = 0;
  std::vector<StoredVariable> stored_variables;
  std::vector<Subject> subjects;
  std::vector<Contrast> contrasts;
  std::vector<int> contrast_lines;
  std::optional<Slopes> slopes;
  bool subtracts_means = false, divides_by_deviations = false;
  /// Lines that only describe the study, such as its title.
  std::vector<std::string> descriptions;
  /// What deserves a word, but is no error.
  std::vector<std::string> notices;
};

/// Throws if a class has too few subjects.
Model model_of(const GroupDescriptor& group, Slopes slopes);

}  // namespace gyrus
