#pragma once

#include "io/files.h"
#include "pipeline/plan.h"

namespace gyrus {

/// Writes FreeSurfer's touch/ file for each of these finished stages, with the commands that made it.
void write_markers(const std::vector<Step>& steps, const Files& files, const std::string& subject_folder, bool replace);

}  // namespace gyrus
