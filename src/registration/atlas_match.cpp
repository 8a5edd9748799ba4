#include "registration/atlas_match.h"

#include "registration/likeness.h"
#include "volume/aseg_labels.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {

AtlasMatch match_with_atlas(const Image<float>& scan, const Atlas& atlas, const Affined& to_atlas) {
  Device& device = scan.device();
  const Image<float> coarse = coarsen(scan, std::max(1, static_cast<int>(std::lround(2 / scan.geometry.voxel_size.x))));
  const Image<float> seen = resample_linear(
      coarse, atlas.cells, (to_atlas * coarse.geometry.voxel_to_scanner()).inverse() * atlas.cells.voxel_to_scanner());
  const Image<float> expected = expected_intensity(atlas, aseg::is_brain);
  const Image<float> brain = prior_of(atlas, aseg::is_brain);
  const auto likely = [&](int left_label, float prior) {
    return threshold(prior_of(atlas, [=](int label) { return aseg::sideless(label) == left_label; }), prior);
  };
  const Mask white = likely(aseg::left_white, 0.9F);
  const Mask cortex = likely(aseg::left_cortex, 0.5F);
  const auto white_over_cortex = [&](const Image<float>& image) {
    const auto median = [&](const Mask& where) {
      return histogram(device, image, value_range(device, image), 1024, where).quantile(0.5);
    };
    return median(cortex) > 0 ? median(white) / median(cortex) : 0.0;
  };
  const Mask sure_brain = threshold(brain, 0.95F);
  const auto size_of = [](const Mask& mask) { return static_cast<double>(measure_mask(mask).voxels); };
  return {correlation_within(seen, expected, dilate(threshold(brain, 0.3F), 4)), white_over_cortex(seen),
          white_over_cortex(expected),
          size_of(both(sure_brain, threshold(seen, 0, 0))) / std::max(size_of(sure_brain), 1.0)};
}

}  // namespace gyrus
