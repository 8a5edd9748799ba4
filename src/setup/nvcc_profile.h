#pragma once

#include "setup/file_tree.h"

namespace gyrus::setup {

/// Where the nvcc in `bin_folder` looks for headers: by the nvcc.profile beside it, its standing flags, and the host
/// compiler's own search.
Paths header_search_path(const FileTree& tree, const std::string& bin_folder);

}  // namespace gyrus::setup
