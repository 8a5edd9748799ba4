#include "segmentation/hemispheres.h"

#include "base/error.h"
#include "segmentation/head.h"
#include "segmentation/hemispheres_kernels.h"
#include "segmentation/white_matter.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {

namespace {

Box labelled_box(const Image<i32>& labels) {
  const Box box = measure_mask(threshold(labels, 1)).box;
  if (box.empty()) throw Error("the segmentation is empty; give an aseg such as aseg.presurf.mgz");
  return box.grown(2);
}

Mask parts_between(const Image<u8>& parts, CerebralPart first, CerebralPart last) {
  return threshold(parts, static_cast<float>(first), static_cast<float>(last));
}

Mask solid_hemisphere(const Mask& white, const char* side) {
  const Box box = measure_mask(white).box;
  if (box.empty()) throw Error("no white matter lies in the {} hemisphere; check the scan and its segmentation", side);
  return resample_nearest(fill_holes(largest_component(crop(white, box.grown(1)))), white.geometry);
}

}  // namespace

Image<u8> edit_white_with_labels(const Image<u8>& white, const Image<float>& brain, const Image<i32>& labels,
                                 LabelDetail detail) {
  using Part = CerebralPart;
  Device& device = white.device();
  const Box box = labelled_box(labels);
  Image<u8> edited = crop(white, box);
  const Image<float> image = crop(brain, box);
  Image<u8> parts(device, edited.geometry);
  const Image<i32> cropped = crop(labels, box);
  launch(device, parts.count(), ClassifyCerebralParts{cropped, parts});

  const Mask labelled_white =
      either(parts_between(parts, Part::white, Part::white), parts_between(parts, Part::lesion, Part::callosum));
  const Mask deep = parts_between(parts, Part::ventricle, Part::putamen);
  const TissueLevels levels = tissue_levels(image);
  launch(device, parts.count(),
         EditWhiteWithLabels{parts, image, distance_to(labelled_white, 4),
                             distance_to(parts_between(parts, Part::cortex, Part::cortex), 2), distance_to(deep, 3),
                             distance_to(inverted(either(labelled_white, deep)), 3), (levels.white + levels.grey) / 2,
                             levels.white - levels.grey, detail, edited});
  const Affine to_voxels = cropped.geometry.voxel_to_scanner().inverse().as<float>();
  launch(device, cropped.size(),
         LineHippocampus{cropped, to_voxels.x, to_voxels.z, (levels.white + levels.grey) / 2, edited});
  return resample_nearest(edited, white.geometry);
}

Image<u8> with_white_near_points(const Image<u8>& edited, const Image<u8>& white, const std::vector<Int3>& points) {
  constexpr double reach_mm = 4;
  const Mask near = dilate(mask_of_points(white.device(), white.geometry, points), reach_mm);
  const Mask missed = without(both(near, threshold(white, least_white_value)), threshold(edited, least_white_value));
  return masked(edited, inverted(missed), static_cast<u8>(white_level));
}

void keep_hand_edits(Image<u8>& white, const Image<u8>& edited) {
  launch(white.device(), white.count(), CopyHandEdits{edited, white});
}

Image<u8> fill_hemispheres(const Image<u8>& white, const Image<i32>& labels, u8 left_value, u8 right_value) {
  Device& device = white.device();
  const Box box = labelled_box(labels);
  const Image<i32> cropped = crop(labels, box);
  Image<float> sides(device, cropped.geometry);
  launch(device, sides.count(), SidesOfLabels{cropped, sides});
  Mask left(device, cropped.geometry);
  Mask right(device, cropped.geometry);
  launch(device, sides.count(), SplitHemispheres{crop(white, box), cropped, gaussian_blur(sides, 3), left, right});
  Image<u8> filled(device, cropped.geometry);
  launch(device, sides.count(),
         PaintHemispheres{solid_hemisphere(left, "left"), solid_hemisphere(right, "right"), left_value, right_value,
                          filled});
  return resample_nearest(filled, white.geometry);
}

int bridge_thin_contacts(Image<i32>& volume, int value, const Mask& object, const Mask& allowed,
                         const Image<float>& intensity) {
  Device& device = volume.device();
  const Box box = measure_mask(object).box;
  if (box.empty()) return 0;
  Mask bridged = crop(object, box);
  const Mask may_add = crop(allowed, box);
  const Image<float> brightness = crop(intensity, box);
  auto added = filled<i32>(device, 1);
  int total = 0;
  for (int before = -1; total != before; before = std::exchange(total, added.download_one())) {
    for (int k = 0; k < 8; ++k)
      launch(device, box.size() / 2,
             BridgeThinContacts{bridged, brightness, may_add, BridgeThinContacts::offset(k), added});
  }
  launch(device, volume.count(), PaintAddedVoxels{object, resample_nearest(bridged, object.geometry), value, volume});
  return total;
}

}  // namespace gyrus
