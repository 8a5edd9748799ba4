#pragma once

#include "mesh/surface.h"

namespace gyrus {

constexpr int icosphere_vertex_count(int order) { return 10 * (1 << (2 * order)) + 2; }

/// An icosahedron, subdivided `order` times, with the vertices and faces of fsaverage (order 7) or fsaverage5
/// (order 5) in their order. Each order begins with the vertices of the one before.
Surface icosphere(int order, float radius = 100);

/// Splits each face in four. Face f keeps its first corner; its other parts are 3f, 3f + 1 and 3f + 2 after the old
/// faces. Returns the ends of the edge that each new vertex halves.
std::vector<std::array<i32, 2>> subdivide_faces(std::vector<Int3>& faces, int vertex_count);

}  // namespace gyrus
