#pragma once

#include "cli/command.h"

namespace gyrus {

/// Runs a command as a process of its own, or its twin: parses, starts the device, reports any failure in one line,
/// and waits for its files. It either returns the exit status or, after a success, ends the process itself.
int run_standalone(const Command& command, bool on_cuda, const std::vector<std::string>& words);

}  // namespace gyrus
