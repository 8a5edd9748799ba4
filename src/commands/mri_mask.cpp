#include "cli/command.h"
#include "io/volume_file.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const Volume input = read_volume(context.files, arguments.positional(0));
  const Volume mask_volume = read_volume(context.files, arguments.positional(1));
  const auto limit = static_cast<float>(arguments.number("-T").value_or(0));
  const auto outside = static_cast<float>(arguments.number("-oval").value_or(0));
  Device& device = context.device();

  Image<float> values = to_image<float>(device, mask_volume);
  if (!values.geometry.same_grid(input.geometry)) values = resample_nearest(values, input.geometry);
  const float lowest = arguments.has("-abs") ? -limit : -std::numeric_limits<float>::infinity();
  Mask mask = threshold(values, lowest, limit);
  if (!arguments.has("-invert")) mask = inverted(mask);

  std::vector<double> transferred = arguments.all_numbers("-transfer");
  if (arguments.has("-keep_mask_deletion_edits")) transferred.push_back(1);
  const auto of_frame = [&](int frame) {
    Image<float> image = masked(to_image<float>(device, input, frame), mask, outside);
    for (const auto value : std::vector<float>(transferred.begin(), transferred.end()))
      image = masked(image, inverted(threshold(values, value, value)), value);
    return to_volume(image, input);
  };
  Volume output = of_frame(0);
  for (int frame = 1; frame < input.frames; ++frame) append_frames(output, of_frame(frame));
  write_volume(context.files, arguments.positional(2), output);
}

}  // namespace

Command mri_mask() {
  return {.name = "mri_mask",
          .about = "Keeps a volume where a mask is above a threshold.",
          .syntax = {.positionals = "IN MASK OUT",
                     .options =
                         {
                             option("-T", "VALUE", "Mask values up to this count as outside (0)"),
                             flag("-abs", "Compare the mask's absolute values"),
                             flag("-invert", "Keep what is outside the mask"),
                             option("-oval", "VALUE", "What the rest is set to (0)"),
                             option("-transfer", "VALUE", "Copy this value from the mask"),
                             flag("-keep_mask_deletion_edits", "Copy the value 1, which marks voxels erased by hand"),
                             refused("-xform|-lta_src|-lta_dst", "move the mask with mri_vol2vol first"),
                             refused("-bb|-samseg", "gyrus only masks"),
                         },
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
