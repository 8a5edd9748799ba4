#pragma once

#include "pipeline/stage.h"

namespace gyrus {

/// A stage made concrete for one subject and hemisphere. Paths are absolute.
struct Step {
  std::string flag, title, hemisphere;
  int part = 0;
  std::vector<std::string> words, reads, writes;

  std::string full_title() const { return hemisphere.empty() ? title : title + " " + hemisphere; }
};

/// Every stage of recon-all that follows the import of the scans.
Stages all_stages(const StageChoices& choices);

std::vector<Step> make_steps(const Stages& stages, const std::string& subject_folder,
                             const std::vector<std::string>& hemispheres);

/// For each step, the earlier ones that it must wait for: those that write what it touches, or read what it writes.
std::vector<std::vector<int>> prerequisites_of(const std::vector<Step>& steps);

}  // namespace gyrus
