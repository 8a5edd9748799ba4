#pragma once

#include "io/files.h"
#include "volume/gca.h"

namespace gyrus {

/// Lines of `id name scale offset peak`.
std::vector<LabelIntensity> read_label_intensities(const Files& files, const std::string& path);
void write_label_intensities(const Files& files, const std::string& path, const std::vector<LabelIntensity>& lines,
                             const ColourTable& names);

}  // namespace gyrus
