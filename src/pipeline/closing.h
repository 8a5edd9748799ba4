// What follows the last stage of a run, for people and programs that look at the folder.
#pragma once

#include "cli/command.h"

namespace gyrus {

/// Returns why the page could not be drawn, which is only worth a warning.
std::optional<std::string> leave_report(const Context& context, const std::string& subject_folder);

/// nipype, and so fMRIPrep, would run a stage again unless aseg.mgz is newer than aparc+aseg.mgz, as in FreeSurfer 6.
void date_aseg_last(const std::string& subject_folder);

}  // namespace gyrus
