#pragma once

#include <span>
#include <vector>

#include "mesh/surface.h"

namespace gyrus {

/// The largest manifold piece of a mesh, with each hole closed by a new "cap" vertex.
struct ClosedSurface {
  /// Each vertex's neighbours, counter-clockwise; empty for a vertex left out. Caps follow the mesh's vertices.
  std::vector<std::vector<int>> rings;
  /// Vertices whose faces do not make one fan: doubled edges, reversed faces, pinches.
  std::vector<int> faults;
  int handles = 0;
};

ClosedSurface close_surface(std::span<const Int3> faces, int vertex_count);

}  // namespace gyrus
