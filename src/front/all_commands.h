// What `gyrus` offers: the tools, recon-all, and the commands that build on them.
#pragma once

#include "cli/command.h"

namespace gyrus {

inline constexpr std::string_view twin_suffix = "_cuda";

const std::vector<Command>& all_commands();
/// Null if there is none.
const Command* find_command(const std::string& name);

/// `gyrus --help`.
std::string overview();

Command link_command();
Command man_command();
Command completion_command();

}  // namespace gyrus
