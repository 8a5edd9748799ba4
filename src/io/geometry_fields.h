// The forms in which FreeSurfer's files embed a grid's geometry.
#pragma once

#include <optional>

#include "io/bytes.h"
#include "volume/geometry.h"

namespace gyrus {

/// Fifteen floats: the voxel size, the three axes, the centre.
Geometry read_placement(ByteReader& reader, Int3 size);
void write_placement(ByteWriter& writer, const Geometry& geometry);

struct VolumeInfo {
  std::optional<Geometry> geometry;
  std::string file;
};

/// The eight lines of text in LTAs and surfaces.
VolumeInfo read_volume_info(ByteReader& reader);
std::string volume_info_text(const VolumeInfo& info);

}  // namespace gyrus
