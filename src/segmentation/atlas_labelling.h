// Gives each voxel its most probable structure: the warped prior, times the likelihood of its intensity, times the
// agreement with its neighbours (Fischl et al. 2002).
#pragma once

#include "registration/intensity_model.h"
#include "volume/morph.h"

namespace gyrus {

struct LabellingSettings {
  /// Of the neighbours' term. At 0 each voxel decides alone.
  float neighbour_weight = 0.5F;
  int most_sweeps = 200;
  /// Lets lesions appear in any white matter more readily.
  bool seek_lesions = false;
  /// Lets the ventricles grow into fluid past the reach of their prior.
  bool big_ventricles = false;
  /// Voxels whose label is less probable than this choose again, from a window of so many voxels a side.
  float unlikely_below = 0;
  int unlikely_window = 9;
};

/// Another method's labels on the scan's grid, with its confidence in each from 0 to 1.
struct SecondOpinion {
  Image<i32> labels;
  Image<float> confidence;
};

struct Labelling {
  Image<i32> labels;
  /// If asked for: the three best labels of each voxel, each followed by its probability.
  std::vector<Image<float>> ranking;
  /// Each voxel's best label without the second opinion and the neighbours, to set against that opinion.
  Image<i32> by_atlas_alone;
};

/// The scan is zero outside the brain's mask, and `to_atlas` takes its voxels to the atlas's.
Labelling label_by_atlas(const Image<float>& scan, const Atlas& atlas, const Warp& to_atlas,
                         const IntensityModel& model, const LabellingSettings& settings,
                         const SecondOpinion& opinion = {}, bool with_ranking = false);

/// With white matter in place of the cortex that touches the putamen.
Image<i32> with_putamen_parted_from_cortex(const Image<i32>& labels);

}  // namespace gyrus
