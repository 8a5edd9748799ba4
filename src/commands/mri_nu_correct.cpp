#include "cli/command.h"
#include "io/head_files.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/bias_field.h"
#include "segmentation/head.h"
#include "volume/arithmetic.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

float white_intensity(const Image<float>& image, const std::optional<FoundHead>& found) {
  // Deep enough to leave the cortex out, which in a child is thick and nearly as bright.
  constexpr double depth_mm = 8;
  if (!found) return estimate_head(image).white_intensity;
  const Image<float> coarse = coarsen_to(image, 2);
  return white_intensity_within(
      coarse, both(found->brain_on(coarse.geometry), erode(found->cavity_on(coarse.geometry), depth_mm)));
}

/// Where the bias is estimated.
Mask tissue_of(const Arguments& arguments, const Context& context, const Image<float>& image,
               const std::optional<FoundHead>& found) {
  constexpr float darkest_tissue = 0.3F;
  const std::string input_path = arguments.required("--i");
  if (const auto path = arguments.text("--mask")) {
    Mask mask = resample_nearest(threshold(to_image<float>(image.device(), read_volume(context.files, *path)), 0.5F),
                                 image.geometry);
    if (measure_mask(mask).voxels == 0) throw Error("{}: the mask covers none of {}", *path, input_path);
    return mask;
  }
  if (found) {
    Mask mask = both(found->brain_on(image.geometry), threshold(image, darkest_tissue * white_intensity(image, found)));
    if (measure_mask(mask).voxels == 0)
      throw Error("{}: it is not the head of {}", *arguments.text("--head"), input_path);
    return mask;
  }
  const HeadEstimate head = about(input_path, [&] { return estimate_head(image); });
  return both(threshold(image, darkest_tissue * head.white_intensity),
              ball(image.device(), image.geometry, head.centre, 1.35 * head.radius));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string input_path = arguments.required("--i");
  const std::string output_path = arguments.required("--o");
  const BiasSettings settings{.distance_mm = arguments.number_in("--distance", 50, 10, 1000)};
  const Volume input = read_scan(context.files, input_path);
  if (const auto path = arguments.text("--uchar")) read_transform(context.files, *path);

  Device& device = context.device();
  const Image<float> image = rescaled(to_image<float>(device, input), 1);
  std::optional<FoundHead> found;
  if (const auto path = arguments.text("--head")) found = read_found_head(context.files, device, *path);
  const Image<float> corrected =
      remove_log_bias(image, estimate_log_bias(image, tissue_of(arguments, context, image, found), settings));

  if (arguments.has("--uchar") || arguments.has("--white-110")) {
    write_volume(
        context.files, output_path,
        to_volume(rescaled(corrected, white_level / white_intensity(corrected, found)), VoxelType::uchar, input.scan));
  } else if (arguments.has("--no-rescale")) {
    write_volume(context.files, output_path, to_volume(corrected, input));
  } else {
    write_volume(context.files, output_path,
                 to_volume(rescaled(corrected, mean_value(image) / mean_value(corrected)), input));
  }
}

}  // namespace

Command mri_nu_correct() {
  return {
      .name = "mri_nu_correct.mni",
      .about = "Removes the smooth intensity bias of a head scan.\n\nThe result keeps the input's mean and voxel type.",
      .syntax = {.options = {option("--i", "IN", "The scan"), option("--o", "OUT", "The corrected scan"),
                             option("--mask", "VOLUME", "Where to estimate the bias (the tissue of the upper head)"),
                             option("--head", "FILE",
                                    "A result of mri_synthstrip --shares, whose brain is used instead"),
                             option("--distance", "MM", "The distance over which the bias may change (50)"),
                             flag("--white-110", "Write bytes, with white matter at 110"),
                             option("--uchar", "XFM", "The same; the white matter is found without the transform"),
                             flag("--no-rescale", "Do not restore the mean"), no_effect("--n", "N"),
                             no_effect("--proto-iters", "N"), no_effect("--stop", "X"), no_effect("--shrink", "N"),
                             no_effect("--ants-n4"), no_effect("--no-ants-n4"), no_effect("--cm")}},
      .run = run};
}

}  // namespace gyrus::commands
