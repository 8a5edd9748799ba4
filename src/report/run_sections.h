// The sections of a subject's page that tell how it was made. Each is empty if its files are missing.
#pragma once

#include "io/files.h"

namespace gyrus {

std::string failure_section(const Files& files, const std::string& subject_folder);
std::string times_section(const Files& files, const std::string& subject_folder);
std::string methods_section(const Files& files, const std::string& subject_folder);

}  // namespace gyrus
