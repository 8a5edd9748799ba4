// Carries what the cortical surfaces know into a segmentation.
#pragma once

#include "mesh/surface.h"
#include "volume/image.h"

namespace gyrus {

/// A hemisphere's surfaces, in the surface RAS of the segmentation.
struct LabelledCortex {
  Surface white;
  std::vector<Vec3> pial;
  /// Non-zero where a vertex is cortex.
  std::vector<u8> is_cortex;
  /// For each vertex, the label that it gives to voxels. May be empty where none is given.
  std::vector<i32> labels;
};

/// Left and right. A side without vertices is left as it is.
using BothCortices = std::array<LabelledCortex, 2>;

/// Makes cerebral cortex and white matter agree with the ribbon, except on the medial wall. Deep structures stay.
/// Returns false, and changes nothing, if the ribbon does not have the labels of an aseg.
bool fit_to_ribbon(Image<i32>& segmentation, const Image<u8>& ribbon, const BothCortices& cortices);

/// Gives each voxel of cortex the label of the nearest white or pial vertex that faces it.
void label_cortex(Image<i32>& segmentation, const BothCortices& cortices);

/// Gives white matter and its lesions the label of the nearest white vertex within reach, and otherwise 5001 or 5002.
void label_white_matter(Image<i32>& segmentation, const BothCortices& cortices, float reach_mm);

/// Cortex that lies deep inside a white surface, and away from other cortex, is a white-matter hypointensity.
void relabel_hypointensities(Image<i32>& segmentation, const Mask& in_white);

}  // namespace gyrus
