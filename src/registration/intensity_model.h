// How one scan's intensities differ from an atlas's, fitted by expectation maximisation.
#pragma once

#include "registration/atlas.h"
#include "volume/voxel_map.h"

namespace gyrus {

class IntensityModel {
 public:
  /// Matches the overall brightness. Here and below, `to_scan` takes the atlas's cells to the scan's voxels.
  IntensityModel(const Atlas& atlas, const Image<float>& scan, const VoxelMap& to_scan);

  /// One straight line from the atlas's intensities to the scan's.
  void fit_contrast(const VoxelMap& to_scan, int rounds) { fit(to_scan, rounds, false); }
  /// Also each structure's own level and spread, shared by left and right.
  void fit_structures(const VoxelMap& to_scan, int rounds) { fit(to_scan, rounds, true); }

  /// Labels that the atlas lacks are ignored.
  void set(const std::vector<LabelIntensity>& intensities);
  std::vector<LabelIntensity> intensities() const;

  float white_level() const { return white_level_; }
  /// One for each structure of the atlas.
  View<const Appearance> appearances() const { return on_device_; }

 private:
  struct Tally;
  std::vector<Tally> tally(const VoxelMap& to_scan, bool by_prior_alone) const;
  void fit(const VoxelMap& to_scan, int rounds, bool each_structure);

  const Atlas& atlas_;
  const Image<float>& scan_;
  float white_level_ = 0;
  std::vector<Appearance> appearances_;
  Buffer<Appearance> on_device_;
};

}  // namespace gyrus
