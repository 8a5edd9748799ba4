// The steps up to rawavg.mgz. They are not rows of the table because their lines depend on the number of scans.
#pragma once

#include "pipeline/plan.h"

namespace gyrus {

/// For the scans that the subject lacks. Throws if one cannot be used, or, unless `replace`, if the subject has
/// another.
std::vector<Step> import_steps(const std::vector<std::string>& scans, const Files& files,
                               const std::string& subject_folder, bool replace);

/// Over the imported scans, of which there will be at least `least_count`.
Step averaging_step(size_t least_count, const Files& files, const std::string& subject_folder);

}  // namespace gyrus
