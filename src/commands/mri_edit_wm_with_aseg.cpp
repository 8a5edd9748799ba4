#include "cli/command.h"
#include "io/control_points.h"
#include "io/volume_file.h"
#include "segmentation/hemispheres.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  const std::string& output = arguments.positional(3);
  const Volume input = read_volume(context.files, path);
  const auto on_grid = [&](const std::string& name) {
    return read_volume_on_grid(context.files, name, input.geometry, path);
  };
  const Volume brain = on_grid(arguments.positional(1));
  const Volume labels = on_grid(arguments.positional(2));
  Device& device = context.device();

  const Image<u8> white = to_image<u8>(device, input);
  Image<u8> edited = about(arguments.positional(2), [&] {
    return edit_white_with_labels(white, to_image<float>(device, brain), to_image<i32>(device, labels),
                                  arguments.has("-fine-seg") ? LabelDetail::fine : LabelDetail::rough);
  });
  if (const auto points = arguments.text("-f"))
    edited = with_white_near_points(edited, white, read_control_points(context.files, *points, input.geometry));
  if (arguments.has("-keep-in")) keep_hand_edits(edited, white);
  if (arguments.has("-keep") && context.files.exists(output))
    keep_hand_edits(edited, to_image<u8>(device, on_grid(output)));
  write_volume(context.files, output, to_volume(edited, VoxelType::uchar, input.scan));
}

}  // namespace

Command mri_edit_wm_with_aseg() {
  return {.name = "mri_edit_wm_with_aseg",
          .about = "Fills the ventricles and deep grey matter into the white matter, and erases what is not cerebrum.",
          .syntax = {.positionals = "WM BRAIN ASEG OUT",
                     .options =
                         {
                             flag("-keep-in", "Keep the voxels of WM that were filled (255) or erased (1) by hand"),
                             flag("-keep", "Keep such voxels of an existing OUT"),
                             flag("-fine-seg", "ASEG comes from mri_net_label, so follow it at the cortex too"),
                             option("-f", "FILE", "Control points, within 4 mm of which nothing is erased"),
                             refused("-fcd|-lh|-rh|-fix-scm-ha|-fix-ento-wm|-fix-acj|-fill-seg-wm",
                                     "gyrus has one set of edits"),
                         },
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
