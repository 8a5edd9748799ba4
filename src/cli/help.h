#pragma once

#include "cli/command.h"

namespace gyrus {

std::string summary_of(const Command& command);
std::string help_text(const Command& command);
std::string man_name(const Command& command);
std::string man_page(const Command& command);
/// The Markdown page docs/commands.md.
std::string reference_page(const std::vector<Command>& commands);

}  // namespace gyrus
