#pragma once

#include <optional>
#include <string>

namespace gyrus {

/// OMP_NUM_THREADS if it is set; otherwise the cores that the affinity mask, Slurm and the control groups allow.
int allowed_threads();

/// The tightest CPU quota, in cores, of the process's control groups and those above them. `root` is for tests.
std::optional<double> control_group_quota(const std::string& root = "");

}  // namespace gyrus
