#pragma once

#include "mesh/surface.h"
#include "volume/image.h"

namespace gyrus {

struct FixedTopology {
  Surface surface;
  /// For each vertex of the input: the number of its defect, from 1, or 0.
  std::vector<i32> defect_of_vertex;
  int defect_count = 0;
  i64 voxels_cut = 0, voxels_filled = 0;
};

/// Whether the faces make one closed, consistently wound manifold with Euler number 2 that uses every vertex.
bool is_sphere(const Surface& surface);

/// Makes a closed surface into an outward-facing sphere that does not cross itself, or throws. Each handle is cut or
/// filled, whichever `brain` and `white` (wm.mgz) make likelier. The rest stays where it is. With `labels`
/// (the aseg), fills are cheap where white matter may be too thin or too damaged to show.
FixedTopology fix_topology(const Surface& surface, const Image<float>& brain, const Image<u8>& white,
                           const Image<i32>& labels = {});

}  // namespace gyrus
