#include "cli/command.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/bias_field.h"
#include "segmentation/head.h"
#include "volume/arithmetic.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string input_path = arguments.required("--i");
  const std::string output_path = arguments.required("--o");
  const BiasSettings settings{.distance_mm = arguments.number_in("--distance", 50, 10, 1000)};
  const Volume input = read_scan(context.files, input_path);
  if (const auto path = arguments.text("--uchar")) read_transform(context.files, *path);

  Device& device = context.device();
  const Image<float> image = rescaled(to_image<float>(device, input), 1);
  const HeadEstimate head = about(input_path, [&] { return estimate_head(image); });
  Mask mask;
  if (const auto path = arguments.text("--mask")) {
    mask =
        resample_nearest(threshold(to_image<float>(device, read_volume(context.files, *path)), 0.5F), image.geometry);
    if (measure_mask(mask).voxels == 0) throw Error("{}: the mask covers none of {}", *path, input_path);
  } else {
    mask = both(threshold(image, 0.3F * head.white_intensity),
                ball(device, image.geometry, head.centre, 1.35 * head.radius));
  }
  const Image<float> corrected = remove_log_bias(image, estimate_log_bias(image, mask, settings));

  if (arguments.has("--uchar") || arguments.has("--white-110")) {
    write_volume(context.files, output_path,
                 to_volume(rescaled(corrected, white_level / estimate_head(corrected).white_intensity),
                           VoxelType::uchar, input.scan));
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
                             option("--distance", "MM", "The distance over which the bias may change (50)"),
                             flag("--white-110", "Write bytes, with white matter at 110"),
                             option("--uchar", "XFM", "The same; the white matter is found without the transform"),
                             flag("--no-rescale", "Do not restore the mean"), no_effect("--n", "N"),
                             no_effect("--proto-iters", "N"), no_effect("--stop", "X"), no_effect("--shrink", "N"),
                             no_effect("--ants-n4"), no_effect("--no-ants-n4"), no_effect("--cm")}},
      .run = run};
}

}  // namespace gyrus::commands
