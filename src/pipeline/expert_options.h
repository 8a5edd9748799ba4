#pragma once

#include "pipeline/plan.h"

namespace gyrus {

/// Each line of `text` names a command, whose every step gets the rest of the line as further flags. Throws if no
/// step has that command, or if it does not take the flags.
void add_expert_options(std::string_view text, std::vector<Step>& steps);

}  // namespace gyrus
