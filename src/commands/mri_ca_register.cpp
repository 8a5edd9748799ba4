#include "cli/atlas_inputs.h"
#include "io/control_points.h"
#include "io/label_intensities_file.h"
#include "io/morph_file.h"
#include "io/path.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/warp_to_atlas.h"

namespace gyrus::commands {
namespace {

/// In the forms of both FreeSurfer 7 and 5.3: a morph, and each scan voxel's position among the nodes.
void invert_and_save(const std::string& path, const Context& context) {
  const Morph morph = read_morph(context.files, path);
  Device& device = context.device();
  write_morph(context.files, without_ending(path) + ".inv.m3z", about(path, [&] { return inverted(device, morph); }));
  const Warp warp = image_to_atlas(device, morph, morph.image);
  const VoxelMap to_nodes = warp.map({}, morph.atlas.voxel_to_voxel(morph.node_grid()));
  const std::vector<Vec3> positions = mapped_positions(device, to_nodes, morph.image).voxels.download();
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> values(positions.size());
    std::ranges::transform(positions, values.begin(), [&](Vec3 p) { return std::round(p[axis] * 512) / 512; });
    write_volume(context.files, format("{}.inv.{}.mgz", path, "xyz"[axis]), {morph.image, 1, std::move(values)});
  }
}

void run(const Arguments& arguments, const Context& context) {
  if (const auto path = arguments.text("-invert-and-save")) return invert_and_save(*path, context);
  if (arguments.positionals().size() != 3) throw Error("it needs IN ATLAS OUT; see --help");
  const std::string& input_path = arguments.positional(0);
  const std::string& output_path = arguments.positional(2);
  if (!is_morph_path(output_path)) throw Error("{}: a morph's name must end in .m3z or .m3d", output_path);
  const WarpSettings settings{
      .stiffness = static_cast<float>(arguments.number_in("-smoothness", 2, 0.01, 1000) / 2),
      .big_ventricles = arguments.position("-bigventricles") > arguments.position("-nobigventricles")};
  const Volume input = read_scan(context.files, input_path);
  const Atlas atlas = atlas_on_device(context, arguments.positional(1), atlas_parts(arguments));
  Affined start;
  if (const auto path = arguments.text("-T"))
    start = read_transform(context.files, *path).voxel_matrix(input.geometry, atlas.volume);

  Image<float> scan = to_image<float>(context.device(), input);
  if (const auto path = arguments.text("-mask")) scan = masked(scan, read_mask(context, *path, scan.geometry, 5));
  if (const auto path = arguments.text("-twm")) {
    for (const Int3 point : read_control_points(context.files, *path, scan.geometry)) {
      if (scan.grid().contains(point)) scan.voxels.upload({&atlas.white_level, 1}, scan.grid().index(point));
    }
  }
  WarpFit fit = about(input_path, [&] { return fit_warp_to_atlas(scan, atlas, start, settings); });
  fit.morph.image_file = input_path;
  fit.morph.atlas_file = atlas_path(arguments.positional(1));
  write_morph(context.files, output_path, fit.morph);
  if (arguments.has("-align-after")) {
    write_label_intensities(context.files, side_file(arguments, "-label_intensities", ".label_intensities.txt"),
                            fit.intensities, label_names(context, *read_atlas(context, arguments.positional(1))));
  }
  context.print("Smallest Jacobian determinant: {:.3f}", smallest_jacobian(context.device(), fit.morph));
}

}  // namespace

Command mri_ca_register() {
  return {.name = "mri_ca_register",
          .about =
              "Warps an atlas onto a skull-stripped scan, with no folded cell.\n\n"
              "ATLAS is a GCA file or the word default. OUT is an M3Z morph, which gives each atlas node its place "
              "in the scan. The atlas's intensities are always adapted to the scan.",
          .syntax = {.positionals = "[IN] [ATLAS] [OUT]",
                     .options = with_atlas_options({
                         option("-T", "LTA", "The affine start, from mri_em_register (voxel for voxel)"),
                         option("-mask", "FILE", "Zero the scan where this volume is below 5"),
                         flag("-align-after|-align", "Write the adapted intensities"),
                         option("-label_intensities", "FILE",
                                "Where to (OUT's stem with .label_intensities.txt, in the working folder)"),
                         flag("-bigventricles", "Let the ventricles stretch further"),
                         flag("-nobigventricles", "Undo -bigventricles"),
                         option("-smoothness", "WEIGHT", "The warp's stiffness (2)"),
                         option("-invert-and-save", "M3Z",
                                "Only invert this morph, to STEM.inv.m3z and M3Z.inv.{x,y,z}.mgz"),
                         refused("-l", "longitudinal time points are not supported"),
                         refused("-ri", "longitudinal time points are not supported"),
                         option("-twm", "FILE", "Control points to be taken as white matter, whatever their intensity"),
                         no_effect("-levels", "N"),
                         no_effect("-A", "N"),
                         no_effect("-n", "N"),
                         no_effect("-tol", "PERCENT"),
                         no_effect("-J", "WEIGHT"),
                         no_effect("-LL", "WEIGHT"),
                         no_effect("-label", "WEIGHT"),
                         no_effect("-uncompress"),
                         no_effect("-secondpassrenorm"),
                         no_effect("-usevar"),
                     }),
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
