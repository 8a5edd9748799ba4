#include "cli/command.h"
#include "io/volume_file.h"
#include "segmentation/cerebral_labels.h"
#include "segmentation/hemispheres.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  const bool is_white = lower_case(arguments.positional(1)) == "wm";
  const std::optional<int> label = parse_integer(arguments.positional(1));
  if (!is_white && !label) throw Error("the label must be a whole number or wm, not '{}'", arguments.positional(1));
  const Volume input = read_volume(context.files, path);
  const Volume scan = read_volume_on_grid(context.files, arguments.positional(2), input.geometry, path);
  Device& device = context.device();

  constexpr int added_white = 215;
  const std::string& output = arguments.positional(3);
  Image<i32> volume = to_image<i32>(device, input);
  if (is_white && arguments.has("-keep") && context.files.exists(output)) {
    Image<u8> white = to_image<u8>(device, input);
    keep_hand_edits(white, to_image<u8>(device, read_volume_on_grid(context.files, output, input.geometry, path)));
    volume = convert<i32>(white);
  }
  const Mask object = is_white ? threshold(volume, least_white_value) : threshold(volume, *label, *label);
  const Mask allowed = arguments.has("-keep") ? inverted(threshold(volume, erased_by_hand, erased_by_hand))
                                              : Mask(device, input.geometry, 1);
  const int added =
      bridge_thin_contacts(volume, label.value_or(added_white), object, allowed, to_image<float>(device, scan));
  context.print("{} voxels added", added);
  write_volume(context.files, output, to_volume(volume, input));
}

}  // namespace

Command mri_pretess() {
  return {.name = "mri_pretess",
          .about =
              "Adds voxels to a label until nothing touches by only an edge or a corner.\n\nLABEL is a value, or wm "
              "for everything from 5 up.",
          .syntax = {.positionals = "IN LABEL NORM OUT",
                     .options =
                         {
                             flag("-keep",
                                  "Add no voxel that was erased by hand (1); with wm, also keep the hand edits of an "
                                  "existing OUT"),
                             no_effect("-w"),
                             no_effect("-debug_voxel", "X Y Z"),
                             refused("-nocorners|-test", "edges and corners are always both repaired"),
                         },
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
