#pragma once

#include "io/picture_file.h"
#include "mesh/surface.h"

namespace gyrus {

/// The shaded surface on white, seen from the subject's left or right, with a colour for each vertex.
Picture surface_picture(const Surface& surface, const std::vector<Colour>& colours, bool from_left);

/// Two figures for a page: the lateral and the medial view of "lh" or "rh".
std::string html_hemisphere(const Surface& surface, const std::vector<Colour>& colours, const std::string& hemisphere);

}  // namespace gyrus
