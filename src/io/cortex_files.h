// Files that the surface-placing commands read together, checked against each other.
#pragma once

#include "io/files.h"
#include "mesh/cortex_intensities.h"
#include "mesh/surface.h"

namespace gyrus {

/// In the surface RAS of `grid`, even if it was stored in scanner space or made from a volume on another grid.
Surface read_surface_for_grid(const Files& files, const std::string& path, const Geometry& grid);

/// Throws unless the file has the faces of `like`.
std::vector<Vec3> read_vertices_of_same_mesh(const Files& files, const std::string& path, const Surface& like);

/// 1 at the label's vertices, and 0 at the others.
std::vector<u8> read_label_as_mask(const Files& files, const std::string& path, size_t vertex_count);

/// autodet.gw.stats.?h.dat. Of its rows, white_mean, gray_mean and pial_border_low (the fluid's level) are read.
CortexIntensities read_cortex_intensities(const Files& files, const std::string& path);
void write_cortex_intensities(const Files& files, const std::string& path, const CortexIntensities& found,
                              const std::string& hemisphere);

}  // namespace gyrus
