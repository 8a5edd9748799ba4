#pragma once

#include "io/files.h"
#include "volume/geometry.h"

namespace gyrus {

/// The voxels of `grid` that a control.dat names: lines of `x y z`, in surface RAS unless `useRealRAS 1` follows.
std::vector<Int3> read_control_points(const Files& files, const std::string& path, const Geometry& grid);

}  // namespace gyrus
