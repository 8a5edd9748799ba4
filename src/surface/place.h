// Placing the white and pial surfaces. Neither ever gains a crossing, and the pial never enters the white.
#pragma once

#include "mesh/cortex_intensities.h"
#include "mesh/mesh.h"
#include "segmentation/cerebral_labels.h"
#include "volume/image.h"

namespace gyrus {

struct PlacementScan {
  const Image<float>& brain;
  CortexIntensities intensities;
  /// wm.mgz and the aseg, on the brain's grid; either may be empty.
  const Image<u8>& white;
  const Image<i32>& labels;
  /// -1 for the left hemisphere, 1 for the right.
  int side = 0;
  LabelDetail detail = LabelDetail::rough;
};

/// How far from the border a surface may start: a voxel or two, or a fraction of one.
enum class WhiteStart : u8 { rough, placed };

/// Only `movable` vertices move. Returns false if the input crossed itself and the result still does.
bool place_white(const Mesh& mesh, Buffer<Vec3>& points, const Buffer<u8>& movable, const PlacementScan& scan,
                 WhiteStart start);

/// `points` starts on `white`, or outside it.
bool place_pial(const Mesh& mesh, Buffer<Vec3>& points, View<const Vec3> white, const Buffer<u8>& movable,
                const PlacementScan& scan);

}  // namespace gyrus
