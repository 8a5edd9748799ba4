#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"

#include "surface/volume_labels.h"

namespace gyrus::commands {
namespace {

LabelledCortex read_cortex(const Arguments& arguments, const Context& context, const std::string& hemisphere,
                           const Geometry& grid) {
  const std::string flag = "--" + hemisphere;

  LabelledCortex cortex{.white = read_meshed_surface(context.files, arguments.required(flag + "-white"), grid)};
  const size_t count = cortex.white.vertices.size();
  cortex.pial = read_vertices_of_same_mesh(context.files, arguments.required(flag + "-pial"), cortex.white);
  const auto mask_path = arguments.text(flag + "-cortex-mask");
  cortex.is_cortex = mask_path ? read_label_as_mask(context.files, *mask_path, count) : std::vector<u8>(count, 1);
  if (arguments.has("--fix-presurf-with-ribbon")) return cortex;

  cortex.labels = read_annotation_for(context.files, arguments.required(flag + "-annot"), count).regions;
  const int offset = arguments.integer(flag + "-annot", 1).value_or(0);
  if (offset < 0 || offset > 1'000'000)
    throw Error("{}-annot: the offset {} is not a label; give one such as 1000", flag, offset);
  for (i32& label : cortex.labels) label = offset + std::max(label, 0);
  return cortex;
}

void run(const Arguments& arguments, const Context& context) {
  const auto ribbon_path = arguments.text("--fix-presurf-with-ribbon");
  if (int{ribbon_path.has_value()} + int{arguments.has("--label-cortex")} + int{arguments.has("--label-wm")} != 1) {
    throw Error("give exactly one of --fix-presurf-with-ribbon, --label-cortex and --label-wm");
  }
  const std::string input_path = arguments.required("--i");
  const std::string output_path = arguments.required("--o");
  const auto reach_mm = static_cast<float>(arguments.number_in("--wmparc-dmax", 5, 0, 1000));
  const Volume input = read_volume(context.files, input_path);
  BothCortices cortices;
  if (arguments.has("--lh") || !arguments.has("--rh"))
    cortices[0] = read_cortex(arguments, context, "lh", input.geometry);
  if (arguments.has("--rh") || !arguments.has("--lh"))
    cortices[1] = read_cortex(arguments, context, "rh", input.geometry);

  Image<i32> segmentation = to_image<i32>(context.device(), input);
  if (ribbon_path) {
    const Volume ribbon = read_volume_on_grid(context.files, *ribbon_path, input.geometry, input_path);
    if (!fit_to_ribbon(segmentation, to_image<u8>(context.device(), ribbon), cortices)) {
      throw Error("{}: has labels other than 2, 3, 41 and 42; give mris_volmask those as its labels", *ribbon_path);
    }
  } else if (arguments.has("--label-cortex")) {
    label_cortex(segmentation, cortices);
  } else {
    label_white_matter(segmentation, cortices, reach_mm);
  }
  write_volume(context.files, output_path, to_volume(segmentation, VoxelType::int32, input.scan));
}

}  // namespace

Command mri_surf2volseg() {
  std::vector<Option> options{
      option("--i", "VOLUME", "The segmentation"),
      option("--o", "VOLUME", "The result"),
      option("--fix-presurf-with-ribbon", "RIBBON", "Make cortex and white matter follow the ribbon, as in aseg.mgz"),
      flag("--label-cortex", "Divide the cortex by the annotations, as in aparc+aseg.mgz"),
      flag("--label-wm", "Divide the white matter by them, as in wmparc.mgz"),
      option("--wmparc-dmax", "MM", "How deep --label-wm reaches (5)")};
  for (const std::string side : {"--lh", "--rh"}) {
    options.insert(options.end(),
                   {flag(side, "Only this hemisphere"), option(side + "-white", "SURFACE", "Its white surface"),
                    option(side + "-pial", "SURFACE", "Its pial surface"),
                    option(side + "-cortex-mask", "LABEL", "Its cortex (all vertices)"),
                    option(side + "-annot", "FILE OFFSET", "Its annotation, and the label of region 0")});
  }
  return {.name = "mri_surf2volseg",
          .about = "Corrects or divides a segmentation by the cortical surfaces.",
          .syntax = {.options = options},
          .run = run};
}

}  // namespace gyrus::commands
