#pragma once

#include "io/files.h"
#include "volume/linear_transform.h"

namespace gyrus {

/// An MNI file if the name ends in .xfm, and otherwise an LTA.
LinearTransform read_transform(const Files& files, const std::string& path);
void write_transform(const Files& files, const std::string& path, const LinearTransform& transform);

LinearTransform decode_lta(std::string_view text);
LinearTransform decode_xfm(std::string_view text);
std::string encode_lta(const LinearTransform& transform);
std::string encode_xfm(const Affined& matrix);

}  // namespace gyrus
