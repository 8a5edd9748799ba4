#pragma once

#include "cli/command.h"
#include "pipeline/run_log.h"

namespace gyrus {

/// The shell command that does the same as the step.
std::string command_line_of(const Step& step, bool on_cuda);

/// Runs the steps' commands in this process, side by side where their files allow, and keeps the logs.
void run_steps(const std::vector<Step>& steps, const Context& context, RunLog& log);

}  // namespace gyrus
