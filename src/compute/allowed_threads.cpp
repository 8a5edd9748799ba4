#include "compute/allowed_threads.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "base/text.h"

namespace gyrus {
namespace {

std::optional<int> count_in(const char* variable) {
  const char* text = std::getenv(variable);
  // OMP_NUM_THREADS may list a count for each level of nesting.
  const auto words = split(text != nullptr ? text : "", ", ");
  const auto count = words.empty() ? std::nullopt : parse_integer(words[0]);
  return count > 0 && count <= 4096 ? count : std::nullopt;
}

/// Version 2 has both numbers in one file, and "max" for no limit; version 1 has two files, and -1.
std::optional<double> quota_in(const std::string& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> control_group_quota(const std::string& root) {
  std::optional<double> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), "cpu") == 0) continue;
    std::string folder = format("{}/sys/fs/cgroup/{}", root, controllers);
    for (const std::string& part : split("./" + path, "/")) {
      folder += "/" + part;
      if (const auto quota = quota_in(folder)) tightest = std::min(*quota, tightest.value_or(*quota));
    }
  }
  return tightest;
}

int allowed_threads() {
  if (const auto count = count_in("OMP_NUM_THREADS")) return *count;
  cpu_set_t cores;
  int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                              : static_cast<int>(std::thread::hardware_concurrency());
  count = std::min(count, count_in("SLURM_CPUS_PER_TASK").value_or(count));
  return std::max(1, static_cast<int>(std::ceil(std::min<double>(count, control_group_quota().value_or(count)))));
}

}  // namespace gyrus
