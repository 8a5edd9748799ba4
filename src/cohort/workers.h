// Reconstructs many sessions, each in a process of its own, so that none can harm another.
#pragma once

#include "cli/command.h"
#include "cohort/sessions.h"
#include "cohort/slots.h"

namespace gyrus {

/// Returns the subjects that failed. `flags` are recon-all's.
std::vector<std::string> reconstruct_sessions(const Context& context, const std::vector<Session>& sessions,
                                              const std::string& subjects_folder, const std::vector<std::string>& flags,
                                              const Resources& resources);

}  // namespace gyrus
