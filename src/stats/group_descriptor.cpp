#include "stats/group_descriptor.h"

#include <algorithm>

#include "base/error.h"
#include "compute/math.h"

namespace gyrus {
namespace {

std::vector<double> covariate(const GroupDescriptor& group, size_t variable) {
  std::vector<double> values;
  const auto count = static_cast<double>(group.subjects.size());
  double mean = 0;
  for (const auto& subject : group.subjects) mean += values.emplace_back(subject.values[variable]) / count;
  double variance = 0;
  for (const double value : values) variance += square(value - mean) / count;
  if (std::ranges::min(values) == std::ranges::max(values)) {
    throw Error("line {}: {} is the same for every subject, so the design is rank-deficient; leave it out",
                group.variables_line, group.variables[variable]);
  }
  for (double& value : values)
    value = (value - (group.subtracts_means ? mean : 0)) / (group.divides_by_deviations ? std::sqrt(variance) : 1);
  return values;
}

}  // namespace

Model model_of(const GroupDescriptor& group, Slopes slopes) {
  const auto classes = static_cast<int>(group.classes.size());
  const auto variables = static_cast<int>(group.variables.size());
  const int slopes_each = slopes == Slopes::different ? classes : 1;
  Model model{{static_cast<int>(group.subjects.size()), classes + variables * slopes_each}, group.contrasts, {}};
  for (size_t index = 0; const auto& [name, style, line] : group.classes) {
    const auto members = std::ranges::count(group.subjects, index++, &GroupDescriptor::Subject::class_index);
    if (members == 0) throw Error("line {}: class {} has no subject; leave it out", line, name);
    if (slopes == Slopes::different && members <= variables) {
      throw Error("line {}: class {} has {} subjects, but its own slopes need {}; use DOSS, or fewer variables", line,
                  name, members, variables + 1);
    }
    model.column_names.push_back(name);
  }
  for (int row = 0; row < model.design.rows; ++row)
    model.design(row, static_cast<int>(group.subjects[row].class_index)) = 1;
  for (int variable = 0; variable < variables; ++variable) {
    const std::vector<double> values = covariate(group, variable);
    for (int row = 0; row < model.design.rows; ++row) {
      const int own = static_cast<int>(group.subjects[row].class_index) % slopes_each;
      model.design(row, classes + variable * slopes_each + own) = values[row];
    }
    for (int own = 0; own < slopes_each; ++own)
      model.column_names.push_back(group.variables[variable] +
                                   (slopes_each > 1 ? " in " + group.classes[own].name : ""));
  }
  return model;
}

}  // namespace gyrus
