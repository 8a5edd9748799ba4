#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/enclosure.h"
#include "surface/volume_labels.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const Volume input = read_volume(context.files, arguments.positional(0));
  const auto inside = [&](const std::string& hemisphere) {
    const Surface white =
        read_meshed_surface(context.files, format("{}/{}.white", arguments.positional(1), hemisphere), input.geometry);
    return enclosed_voxels({context.device(), white.faces}, Buffer<Vec3>(context.device(), white.vertices),
                           input.geometry, input.geometry.voxel_to_surface().inverse());
  };
  const Mask in_white = either(inside("lh"), inside("rh"));
  Image<i32> segmentation = to_image<i32>(context.device(), input);
  relabel_hypointensities(segmentation, in_white);
  write_volume(context.files, arguments.positional(2), to_volume(segmentation, input));
}

}  // namespace

Command mri_relabel_hypointensities() {
  return {.name = "mri_relabel_hypointensities",
          .about = "Relabels cortex that lies deep inside the white surfaces as white-matter hypointensity (77).",
          .syntax = {.positionals = "SEGMENTATION SURFACE_FOLDER OUT"},
          .run = run};
}

}  // namespace gyrus::commands
