#pragma once

#include <array>

namespace gyrus {

/// FreeSurfer's metadata for a surface's volume, in threes: the size, the voxel size, the axes and the centre.
inline constexpr std::array gifti_geometry_keys{
    "VolGeomWidth", "VolGeomHeight", "VolGeomDepth", "VolGeomXsize", "VolGeomYsize", "VolGeomZsize",
    "VolGeomX_R",   "VolGeomX_A",    "VolGeomX_S",   "VolGeomY_R",   "VolGeomY_A",   "VolGeomY_S",
    "VolGeomZ_R",   "VolGeomZ_A",    "VolGeomZ_S",   "VolGeomC_R",   "VolGeomC_A",   "VolGeomC_S"};

}  // namespace gyrus
