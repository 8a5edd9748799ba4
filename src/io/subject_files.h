// FreeSurfer's habits for naming the files of a hemisphere, and reading those that must fit a mesh.
#pragma once

#include "io/cortex_files.h"
#include "io/surface_file.h"

namespace gyrus {

/// Throws unless the word is lh or rh, in any case.
std::string checked_hemisphere(const std::string& word);

/// A name with a slash stays; another goes into `folder`, as `hemisphere.name` and with `ending`, unless it has them.
std::string hemisphere_path(const std::string& folder, const std::string& hemisphere, const std::string& name,
                            const std::string& ending = "");

/// Refuses a surface without faces. With a grid, the vertices are in its surface RAS.
Surface read_meshed_surface(const Files& files, const std::string& path, const std::optional<Geometry>& grid = {});

/// Also checks the number of vertices.
Annotation read_annotation_for(const Files& files, const std::string& path, size_t vertex_count);

}  // namespace gyrus
