#include "cli/command.h"
#include "io/colour_table_file.h"
#include "io/volume_file.h"
#include "segmentation/cerebral_labels.h"
#include "segmentation/hemispheres.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  const std::string labels_path = arguments.required("-segmentation");
  const int left = arguments.integer_in("-lval", left_fill_value, 1, 255);
  const int right = arguments.integer_in("-rval", right_fill_value, 1, 255);
  const Volume input = read_volume(context.files, path);
  const Volume labels = read_volume_on_grid(context.files, labels_path, input.geometry, path);
  Device& device = context.device();

  const Image<u8> filled = about(
      path, [&] { return fill_hemispheres(to_image<u8>(device, input), to_image<i32>(device, labels), left, right); });
  Volume output = to_volume(filled, VoxelType::uchar, input.scan);
  if (const auto table = arguments.text("-ctab")) output.colours = read_colour_table(context.files, *table);
  write_volume(context.files, arguments.positional(1), output);
  const auto volume_of = [&](int value) {
    return static_cast<double>(measure_mask(threshold(filled, value, value)).voxels) * input.geometry.voxel_volume();
  };
  const std::string summary =
      format("cut by the labels: left {:.0f} mm^3, right {:.0f} mm^3", volume_of(left), volume_of(right));
  context.print("{}", summary);
  if (const auto log = arguments.text("-a")) context.files.write(*log, summary + "\n");
}

}  // namespace

Command mri_fill() {
  return {
      .name = "mri_fill",
      .about =
          "Cuts the white matter into two solid hemispheres.\n\nThe segmentation says where the midline and the brain "
          "stem are, so no cutting plane is searched for.",
      .syntax = {.positionals = "WM OUT",
                 .options =
                     {
                         option("-segmentation", "FILE", "The aseg (required)"),
                         option("-lval", "VALUE", "The left hemisphere's value (255)"),
                         option("-rval", "VALUE", "The right hemisphere's value (127)"),
                         option("-a", "FILE", "Write the volume of each side here"),
                         option("-ctab", "FILE", "A colour table to embed in the result"),
                         no_effect("-xform", "FILE"),
                         refused("-C|-P|-CV|-PV|-lh|-rh|-lhv|-rhv", "the cuts follow the segmentation, so edit that"),
                         refused("-auto-man|-atlas|-topology|-fillven|-fillonly", "edit wm.mgz instead"),
                     }},
      .run = run};
}

}  // namespace gyrus::commands
