#include "segmentation/head_finder.h"

#include "base/error.h"
#include "segmentation/head.h"
#include "segmentation/head_finder_kernels.h"
#include "volume/arithmetic.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// In the finder's training, the middle of the cranium lay about this far above that of the box.
constexpr Vec3d above_box_centre{0, 0, 22};
/// Further from there than this, it is worth a second look.
constexpr double most_off_centre_mm = 35;
/// A thin slab through a small head holds more.
constexpr double least_brain_mm3 = 1e5;

double total_mm3(const Image<float>& shares) {
  return mean_value(shares) * shares.count() * shares.geometry.voxel_volume();
}

/// As training/network/finder.py prepares its examples.
Image<float> standardised(const Image<float>& image) {
  constexpr float bright = 130, brightest = 200;
  Device& device = image.device();
  ValueRange range{0, value_range(device, image).high};
  // A few stray values may crowd the rest into the first bins.
  const Histogram rough = histogram(device, image, range, 4096);
  range.high = rough.quantile(0.99) + 2 * rough.bin_width();
  return clamped(rescaled(image, bright / histogram(device, image, range, 1024).quantile(0.99)), 0, brightest);
}

FoundHead look_at(const Network& finder, const Image<float>& smooth_scan, Vec3d cranium) {
  Device& device = smooth_scan.device();
  Geometry box = finder.box;
  box.centre += cranium - above_box_centre;
  FoundHead head{{device, box}, {device, box}};
  launch(
      device, head.cavity.count(),
      ShareOutHead{network_scores(finder, standardised(resample_linear(smooth_scan, box))), head.cavity, head.brain});
  const Mask solid = fill_holes(largest_component(threshold(head.cavity, 0.5F)));
  const Mask near = dilate(solid, 1.5 * box.voxel_size.x);
  const Mask rim = inverted(erode(solid, 1.5 * box.voxel_size.x));
  return {masked(masked(head.cavity, near), rim, 1.F), masked(head.brain, near)};
}

Mask half_full(const Image<float>& shares, const Geometry& grid) {
  return threshold(resample_linear(shares, grid), 0.5F);
}

}  // namespace

double FoundHead::cavity_mm3() const { return total_mm3(cavity); }
Mask FoundHead::cavity_on(const Geometry& grid) const { return half_full(cavity, grid); }
Mask FoundHead::brain_on(const Geometry& grid) const { return half_full(brain, grid); }

FoundHead find_head(const Network& finder, const Image<float>& scan) {
  if (finder.classifier.outputs != 3) throw Error("the network is not a head finder; give one, or leave it out");
  constexpr double against_aliasing_mm = 0.6;
  const Image<float> smooth = gaussian_blur(rescaled(scan, 1), against_aliasing_mm);
  const Vec3d guess = estimate_head(smooth).centre;
  FoundHead head = look_at(finder, smooth, guess);
  const MaskExtent found = measure_mask(threshold(head.cavity, 0.5F));
  const Vec3d centre = head.cavity.geometry.voxel_to_scanner()(found.centroid);
  if (found.voxels > 0 && length(centre - guess) > most_off_centre_mm) head = look_at(finder, smooth, centre);
  if (total_mm3(head.brain) < least_brain_mm3)
    throw Error("no brain was found in it; check the scan and its voxel size");
  return head;
}

bool shows_skull(const FoundHead& head, const Image<float>& scan) {
  // Past what a loose strip leaves, and within even a child's scalp.
  constexpr double from_mm = 5, to_mm = 9;
  Device& device = scan.device();
  const Image<float> seen = resample_linear(scan, head.cavity.geometry);
  const Mask cavity = threshold(head.cavity, 0.5F);
  const Mask around = without(dilate(cavity, to_mm), dilate(cavity, from_mm));
  const float brain =
      histogram(device, seen, value_range(device, seen), 1024, threshold(head.brain, 0.5F)).quantile(0.5);
  return 3 * measure_mask(both(around, threshold(seen, 0.12F * brain))).voxels > measure_mask(around).voxels;
}

Image<float> distance_from_outline(const Image<float>& shares, const Geometry& grid, double reach_mm) {
  Device& device = shares.device();
  const int margin = static_cast<int>(reach_mm / shares.geometry.voxel_size.x) + 2;
  Geometry fine = shares.geometry.cropped(measure_mask(threshold(shares, 0.5F)).box.grown(margin));
  fine.size = fine.size * 2;
  fine.voxel_size = fine.voxel_size / 2;
  const Mask inside = fill_holes(largest_component(half_full(shares, fine)));
  Image<float> distance(device, fine);
  launch(device, distance.count(),
         SignDistances{distance_to(inside, reach_mm + 1), distance_to(inverted(inside), reach_mm + 1),
                       static_cast<float>(fine.voxel_size.x / 2), static_cast<float>(reach_mm), distance});
  // Resampling gives 0 beyond the fine grid, so it is done on the depth below the reach.
  return rescaled(resample_linear(rescaled(distance, 1, reach_mm), grid), 1, -reach_mm);
}

}  // namespace gyrus
