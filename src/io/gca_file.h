#pragma once

#include "io/files.h"
#include "volume/gca.h"

namespace gyrus {

/// Versions 4 and 5 are read, and 5 is written. A name that ends in .gcz is compressed.
Gca read_gca(const Files& files, const std::string& path);
void write_gca(const Files& files, const std::string& path, const Gca& gca);

Gca decode_gca(std::string_view bytes);
Bytes encode_gca(const Gca& gca);

}  // namespace gyrus
