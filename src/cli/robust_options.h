// What mri_robust_register and mri_robust_template share.
#pragma once

#include "cli/command.h"
#include "registration/robust_registration.h"

namespace gyrus {

/// `own`, followed by the flags that `robust_settings` reads.
std::vector<Option> with_robust_options(std::vector<Option> own);
RobustSettings robust_settings(const Arguments& arguments);

/// A text file of one number.
double read_intensity_scale(const Files& files, const std::string& path);
void write_intensity_scale(const Files& files, const std::string& path, double scale);

}  // namespace gyrus
