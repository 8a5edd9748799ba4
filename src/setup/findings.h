// Judging a machine. Each check gives the cause of one known failure, and its fix.
#pragma once

#include "base/text.h"
#include "setup/machine.h"

namespace gyrus::setup {

/// What a finding stops. The numbers are the exit statuses of gyrus doctor.
enum class Stops { nothing = 0, compiling = 2, twins = 3 };

struct Finding {
  /// For scripts; it does not change between releases.
  std::string id;
  Stops stops;
  /// What other programs print when they meet it, so that the user knows it again.
  std::string symptom;
  std::string cause, fix;
};

using Findings = std::vector<Finding>;

/// Whether CUDA can start at all.
Findings judge_driver(const Machine& machine);
/// Whether this gyrus's twins fit the driver and the cards.
Findings judge_twins(const Machine& machine);
/// Whether the chosen toolkit fits the driver, the cards, the host compiler and the paths.
Findings judge_toolkit(const Machine& machine);

/// The findings of those `checks` that have one.
template <class... Checks>
Findings run_checks(const Machine& machine, const Checks&... checks) {
  Findings findings;
  for (const std::optional<Finding>& finding : {checks(machine)...}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

inline const std::string insufficient_driver = "CUDA driver version is insufficient for CUDA runtime version (35)";
inline const std::string no_kernel_image = "no kernel image is available for execution on the device (209)";
inline const std::string unsupported_ptx = "the provided PTX was compiled with an unsupported toolchain (222)";

}  // namespace gyrus::setup
