#pragma once

#include <optional>
#include <string>

#include "volume/geometry.h"

namespace gyrus {

/// An affine map from a source's scanner RAS to a target's, with the two grids where they are known.
struct LinearTransform {
  Affined scanner_matrix;
  std::optional<Geometry> source, target;
  std::string source_file, target_file, subject;
  /// Whether an LTA holds it as voxel to voxel (type 0) rather than RAS to RAS (type 1).
  bool stored_in_voxels = false;

  static LinearTransform from_voxel_matrix(const Affined& matrix, const Geometry& source, const Geometry& target) {
    return {target.voxel_to_scanner() * matrix * source.voxel_to_scanner().inverse(), source, target, {}, {}, {}, true};
  }

  /// From the voxels of one grid in the source's space to those of one in the target's.
  Affined voxel_matrix(const Geometry& from, const Geometry& to) const {
    return to.voxel_to_scanner().inverse() * scanner_matrix * from.voxel_to_scanner();
  }

  LinearTransform inverse() const {
    return {scanner_matrix.inverse(), target, source, target_file, source_file, subject, stored_in_voxels};
  }
};

}  // namespace gyrus
