#pragma once

#include "io/files.h"
#include "segmentation/network.h"

namespace gyrus {

/// The format is in docs/formats.md.
Network read_network(const Files& files, const std::string& path);

}  // namespace gyrus
