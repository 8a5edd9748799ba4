#pragma once

#include "io/files.h"
#include "volume/colour_table.h"

namespace gyrus {

/// Text, with lines of `id name R G B T`.
ColourTable read_colour_table(const Files& files, const std::string& path);
std::string colour_table_text(const ColourTable& table);
void write_colour_table(const Files& files, const std::string& path, const ColourTable& table);

/// As embedded in volumes, annotations and atlases.
ColourTable read_binary_colour_table(ByteReader& reader);
void write_binary_colour_table(ByteWriter& writer, const ColourTable& table);

}  // namespace gyrus
