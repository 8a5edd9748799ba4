#pragma once

#include "cli/command.h"
#include "pipeline/stage.h"

namespace gyrus {

/// A stage made concrete for one subject and hemisphere. Paths are absolute.
struct Step {
  std::string flag, title, hemisphere;
  int part = 0;
  std::vector<std::string> words, reads, writes, may_read;
  /// Whether it runs even if the journal finds its results up to date.
  bool always_runs = false;

  std::string full_title() const { return hemisphere.empty() ? title : title + " " + hemisphere; }
};

/// Every stage of recon-all that follows the import of the scans.
Stages all_stages(const StageChoices& choices);

std::vector<Step> make_steps(const Stages& stages, const std::string& subject_folder,
                             const std::vector<std::string>& hemispheres);

bool share_a_path(const std::vector<std::string>& a, const std::vector<std::string>& b);

/// The command of the step's first word.
const Command& command_of(const Step& step);
/// Throws if the command does not take these words.
Arguments arguments_of(const Step& step);
/// The shell command that does the same as the step.
std::string command_line_of(const Step& step, bool on_cuda);

/// For each step, the earlier ones that it must wait for: those that write what it touches, or read what it writes.
std::vector<std::vector<int>> prerequisites_of(const std::vector<Step>& steps);

}  // namespace gyrus
