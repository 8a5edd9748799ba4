// Choosing a part of a surface, and checking that it is a disc.
#pragma once

#include <span>

#include "mesh/surface.h"

namespace gyrus {

/// The faces whose three vertices are chosen.
std::vector<Int3> faces_among(std::span<const Int3> faces, std::span<const u8> chosen);

/// For each vertex, the number of its edges that have one face: 2 on a simple border.
std::vector<int> border_edges_at(std::span<const Int3> faces, int vertex_count);

/// Takes `rings` rings off the border, and then whatever hangs by a vertex or has come loose.
std::vector<Int3> trimmed(std::vector<Int3> faces, int vertex_count, int rings);

/// Throws an Error that says where the faces fail to be one piece with one simple border.
void require_one_border(std::span<const Int3> faces, std::span<const Vec3> points);

}  // namespace gyrus
