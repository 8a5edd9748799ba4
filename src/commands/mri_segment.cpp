#include "cli/command.h"
#include "io/path.h"
#include "io/volume_file.h"
#include "segmentation/hemispheres.h"
#include "segmentation/white_matter.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  const std::string& output = arguments.positional(1);
  const Volume input = read_volume(context.files, path);
  WhiteMatterSettings settings{.lowest = arguments.number("-wlo"), .highest = arguments.number("-whi")};
  settings.window_mm = arguments.has("-wsize") ? arguments.number_in("-wsize", 0, 3, 99) * input.geometry.voxel_size.x
                                               : arguments.number_in("-wsizemm", settings.window_mm, 3, 99);

  const Image<float> brain = to_image<float>(context.device(), input);
  const TissueLevels levels = about(path, [&] { return tissue_levels(brain); });
  context.print("white matter {:.1f}, grey matter {:.1f}", levels.white, levels.grey);
  Image<u8> white = segment_white_matter(brain, levels, settings);
  if (arguments.has("-keep") && context.files.exists(output))
    keep_hand_edits(white,
                    to_image<u8>(context.device(), read_volume_on_grid(context.files, output, input.geometry, path)));
  write_volume(context.files, output, to_volume(white, VoxelType::uchar, input.scan));
  context.files.write(folder_of(output) + "/segment.dat",
                      format("white_mean {:.2f}\ngray_mean {:.2f}\nborder {:.2f}\n", levels.white, levels.grey,
                             (levels.white + levels.grey) / 2));
}

}  // namespace

Command mri_segment() {
  return {.name = "mri_segment",
          .about =
              "Finds the white matter in a skull-stripped scan whose white matter is at 110.\n\nThe intensities that "
              "it finds go to segment.dat, beside the output.",
          .syntax = {.positionals = "BRAIN OUT",
                     .options =
                         {
                             option("-wsizemm", "MM",
                                    "Width of the neighbourhood that sets the border of grey and white (13)"),
                             option("-wsize", "VOXELS", "The same, in voxels"),
                             option("-wlo|-wm_low", "VALUE", "Nothing darker is white matter"),
                             option("-whi|-wm_hi", "VALUE", "Nothing brighter is white matter (found from the scan)"),
                             flag("-keep",
                                  "Keep the voxels of an existing OUT that were filled (255) or erased (1) by hand"),
                             no_effect("-mprage"),
                             no_effect("-washu_mprage"),
                             refused("-ghi|-gray_hi|-glo|-gray_low|-noauto",
                                     "grey matter's range is always found from the scan; use -wlo"),
                             refused("-fillv|-fillbg", "use mri_edit_wm_with_aseg"),
                         },
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
