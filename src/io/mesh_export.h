// Formats that are only written, for programs that know no other.
#pragma once

#include "io/bytes.h"
#include "mesh/surface.h"

namespace gyrus {

Bytes encode_stl(const Surface& surface);
/// FreeSurfer's .asc, of a surface and of values on it.
Bytes encode_ascii_surface(const Surface& surface);
Bytes encode_ascii_values(const Surface& surface, const std::vector<float>& values);

}  // namespace gyrus
