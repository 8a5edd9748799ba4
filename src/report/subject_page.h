#pragma once

#include "io/files.h"

namespace gyrus {

/// Shows what the folder holds so far.
std::string subject_page(const Files& files, const std::string& subject_folder);

}  // namespace gyrus
