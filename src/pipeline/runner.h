#pragma once

#include "pipeline/journal.h"
#include "pipeline/run_log.h"

namespace gyrus {

struct RunSettings {
  /// Whether steps run even if their results are up to date.
  bool redo = false;
  /// Whether markers in touch/ may be replaced.
  bool own_markers = true;
  bool side_by_side = true;
};

/// Runs the steps' commands in this process, side by side where their files allow, and keeps the logs and the journal.
/// When it returns, the results are on disk.
void run_steps(const std::vector<Step>& steps, const Context& context, Journal& journal, RunLog& log,
               const RunSettings& settings);

}  // namespace gyrus
