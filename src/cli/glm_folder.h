// The files that mri_glmfit leaves in its folder.
#pragma once

#include "cli/glm_inputs.h"
#include "cli/glm_model.h"

namespace gyrus {

/// Such as ".mgh".
std::string image_ending(const Arguments& arguments);

/// Fits the model and writes all of the folder, the log last.
void fit_into_folder(const Arguments& arguments, const Context& context, const Study& study, const NamedModel& named);

/// A folder that gyrus or FreeSurfer wrote.
struct GlmFolder {
  std::string path;
  /// From the log: where mri_glmfit ran, and the words after its name.
  std::string working_folder;
  std::vector<std::string> words;

  GlmFolder(const Files& files, std::string folder);

  /// Every subfolder with a C.dat is a contrast.
  Model read_model(const Files& files, int local_regressors) const;
  double read_fwhm(const Files& files) const;
};

/// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> names_in_folder(const std::string& folder);

}  // namespace gyrus
