#pragma once

#include "io/picture_file.h"
#include "mesh/surface.h"
#include "volume/volume.h"

namespace gyrus {

struct SliceLayers {
  /// Conformed, as bytes.
  Volume scan;
  /// On the same grid, with the colours of those that are to show.
  std::optional<Volume> labels;
  ColourTable colours;
  /// In the scan's surface RAS.
  std::vector<Surface> white, pial;
};

/// Rows of slices through the brain in three planes, with switches for the layers. A click enlarges a slice.
std::string html_slices(const SliceLayers& layers);

}  // namespace gyrus
