#pragma once

#include "io/files.h"
#include "volume/morph.h"

namespace gyrus {

/// Whether the name ends in .m3z, or in .m3d, which is the same uncompressed.
bool is_morph_path(const std::string& path);
Morph read_morph(const Files& files, const std::string& path);
void write_morph(const Files& files, const std::string& path, const Morph& morph);

Morph decode_m3z(std::string_view bytes);
Bytes encode_m3z(const Morph& morph);

}  // namespace gyrus
