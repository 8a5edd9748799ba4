#include "cli/atlas_inputs.h"
#include "io/control_points.h"
#include "io/volume_file.h"
#include "segmentation/atlas_normalization.h"
#include "volume/mask.h"
#include "volume/morphology.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& input_path = arguments.positional(0);
  AtlasNormalizationSettings settings{.passes = arguments.integer_in("-n", 3, 1, 20),
                                      .sigma_mm = arguments.number_in("-sigma", 4, 0.1, 50),
                                      .least_prior = static_cast<float>(arguments.number_in("-prior", 0.6, 0, 1)),
                                      .kept_share = arguments.number_in("-p", 0.25, 0.001, 1),
                                      .manual_points_only = arguments.has("-fonly"),
                                      .keep_control_points = arguments.has("-c")};
  const Volume input = read_scan(context.files, input_path);
  if (const auto path = arguments.text(settings.manual_points_only ? "-fonly" : "-f"))
    settings.manual_points = read_control_points(context.files, *path, input.geometry);
  const Atlas atlas = atlas_on_device(context, arguments.positional(1), atlas_parts(arguments));
  const AtlasTransform transform(context, arguments.positional(2));

  Device& device = context.device();
  Image<float> scan = to_image<float>(device, input);
  if (const auto path = arguments.text("-mask")) {
    // The value 1 marks a voxel erased by hand.
    const Mask inside = read_mask(context, *path, scan.geometry, 1.5F);
    scan = masked(scan, closed(inside, std::cbrt(scan.geometry.voxel_volume())));
  }
  const Warp to_atlas = transform.to_atlas(device, scan.geometry, atlas.volume);
  const AtlasNormalization result =
      about(input_path, [&] { return normalize_to_atlas(scan, atlas, to_atlas, settings); });
  write_volume(context.files, arguments.positional(3), to_volume(result.image, input));
  if (const auto path = arguments.text("-c")) {
    // As floats, which FreeSurfer writes, this file would take longer than all the rest.
    const VoxelType type = atlas.white_level <= 255 ? VoxelType::uchar : VoxelType::float32;
    Volume frames = to_volume(result.control_labels[0], type);
    for (int frame = 1; frame < 2 * settings.passes; ++frame) {
      const auto& images = frame < settings.passes ? result.control_labels : result.control_levels;
      append_frames(frames, to_volume(images[frame % settings.passes], type));
    }
    write_volume(context.files, *path, frames);
  }
}

}  // namespace

Command mri_ca_normalize() {
  return {
      .name = "mri_ca_normalize",
      .about =
          "Evens out a scan's white matter, and scales it to an atlas's.\n\n"
          "ATLAS is a GCA file or the word default. TRANSFORM is an LTA, an M3Z or the word none.",
      .syntax = {.positionals = "IN ATLAS TRANSFORM OUT",
                 .options = with_atlas_options({
                     option("-mask", "FILE", "Zero the scan where this volume, with its pinholes closed, is 0 or 1"),
                     option("-c", "FILE",
                            "Write each pass's control points, as bytes: first their labels, then their levels"),
                     option("-f", "FILE", "Add manual control points"),
                     option("-fonly", "FILE", "Use manual control points alone"),
                     option("-n", "PASSES", "Passes, each with a finer field (3)"),
                     option("-p", "SHARE", "The share of candidates kept, the most even ones (0.25)"),
                     option("-prior", "P", "The least prior of a candidate (0.6)"),
                     option("-sigma", "MM", "The field's smoothness; the last pass blurs by three times this (4)"),
                     refused("-long", "longitudinal time points are not supported"),
                 }),
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
