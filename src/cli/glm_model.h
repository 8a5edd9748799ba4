// The design and contrasts that mri_glmfit's command line names.
#pragma once

#include "cli/command.h"
#include "stats/group_descriptor.h"

namespace gyrus {

struct NamedModel {
  Model model;
  /// With --fsgd, what is needed to write it again.
  std::optional<GroupDescriptor> group;
  Slopes slopes = Slopes::different;
};

/// Checked for rank, counts and names. `frames` is the number of subjects in the data, or 0 without data.
NamedModel read_model(const Arguments& arguments, const Context& context, int frames);

/// With the values to subtract from it, if their file is named.
Contrast read_contrast(const Files& files, const std::string& name, const std::string& path,
                       const std::string& null_path, int columns);

}  // namespace gyrus
