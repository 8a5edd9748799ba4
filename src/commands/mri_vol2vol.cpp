#include "cli/command.h"
#include "io/morph_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "volume/morph.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

std::string interpolation(const Arguments& arguments) {
  std::string method = lower_case(arguments.text("--interp").value_or("trilin"));
  for (const std::string name : {"nearest", "trilin", "cubic"}) {
    if (arguments.has("--" + name)) method = name;
  }
  if (method == "trilinear") return "trilin";
  if (method != "nearest" && method != "trilin" && method != "cubic")
    throw Error("--interp must be nearest, trilin or cubic, not '{}'", method);
  if (method == "cubic" && arguments.has("--m3z")) throw Error("--m3z cannot be cubic; use trilin or nearest");
  return method;
}

VoxelType output_type(const Arguments& arguments, VoxelType input) {
  const auto name = arguments.text("--precision");
  if (!name) return arguments.has("--keep-precision") ? input : VoxelType::float32;
  const std::array<std::string, 4> names{"uchar", "short", "int", "float"};
  const auto* found = std::ranges::find(names, lower_case(*name));
  if (found == names.end()) throw Error("--precision must be uchar, short, int or float, not '{}'", *name);
  return static_cast<VoxelType>(found - names.begin());
}

/// From the movable volume to the target. An LTA that was made the other way round is inverted, as in FreeSurfer.
LinearTransform linear_transform(const Arguments& arguments, const Context& context, const Geometry& movable) {
  if (const auto path = arguments.text("--lta-inv")) return read_transform(context.files, *path).inverse();
  if (const auto path = arguments.text("--lta")) {
    const LinearTransform given = read_transform(context.files, *path);
    const bool reversed =
        given.source && given.target && !given.source->same_grid(movable) && given.target->same_grid(movable);
    if (reversed) context.warn("{}: its target is the grid of --mov, so it is inverted", *path);
    return reversed ? given.inverse() : given;
  }
  if (!arguments.has("--regheader") && !arguments.has("--m3z")) throw Error("it needs --lta, --m3z or --regheader");
  return {};
}

Morph morph_named(const Arguments& arguments, const Context& context) {
  const std::string name = arguments.required("--m3z");
  const bool in_subject = arguments.has("--s") && !arguments.has("--noDefM3zPath") && !name.starts_with('/');
  return read_morph(context.files, in_subject
                                       ? context.subject_folder(arguments.required("--s"), arguments.text("--sd")) +
                                             "/mri/transforms/" + name
                                       : name);
}

Volume resampled(Device& device, const Volume& input, const Geometry& grid, const VoxelMap& to_input,
                 const std::string& method, VoxelType type) {
  const Affined linear = (to_input.from_lattice * to_input.to_lattice).as<double>();
  const auto frame_of = [&](int frame) {
    if (method == "nearest" && input.type() != VoxelType::float32)
      return to_volume(resample_warped_nearest(to_image<i32>(device, input, frame), grid, to_input), type, input.scan);
    const Image<float> image = to_image<float>(device, input, frame);
    return to_volume(method == "cubic"     ? resample_cubic(image, grid, linear)
                     : method == "nearest" ? resample_warped_nearest(image, grid, to_input)
                                           : resample_warped(image, grid, to_input),
                     type, input.scan);
  };
  Volume output = frame_of(0);
  for (int frame = 1; frame < input.frames; ++frame) append_frames(output, frame_of(frame));
  if (method == "nearest") output.colours = input.colours;
  return output;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string output_path = arguments.required("--o");
  const std::string method = interpolation(arguments);
  const bool backwards = arguments.has("--inv");
  Volume movable = read_volume(context.files, arguments.required("--mov"));
  const LinearTransform linear = linear_transform(arguments, context, movable.geometry);
  if (arguments.has("--no-resample")) {
    if (backwards || arguments.has("--m3z")) throw Error("--no-resample cannot go with --inv or --m3z");
    movable.geometry = Geometry::from_voxel_to_scanner(movable.geometry.size,
                                                       linear.scanner_matrix * movable.geometry.voxel_to_scanner());
    return write_volume(context.files, output_path, movable);
  }

  const std::optional<Morph> morph =
      arguments.has("--m3z") ? std::optional(morph_named(arguments, context)) : std::nullopt;
  Volume target;
  if (backwards || arguments.has("--targ") || !(morph || linear.target)) {
    target = read_volume(context.files, arguments.required("--targ"));
  } else {
    target.geometry = morph ? morph->atlas : *linear.target;
  }

  // With both, the linear transform leads from the movable volume to the morph's scan.
  Device& device = context.device();
  const Affined to_next = linear.voxel_matrix(movable.geometry, morph ? morph->image : target.geometry);
  const Affined to_atlas = morph ? target.geometry.voxel_to_voxel(morph->atlas) : Affined{};
  Warp warp;
  if (morph)
    warp = backwards ? image_to_atlas(device, *morph, morph->image) : atlas_to_image(device, *morph, morph->image);
  const Volume& input = backwards ? target : movable;
  write_volume(context.files, output_path,
               resampled(device, input, backwards ? movable.geometry : target.geometry,
                         backwards ? warp.map(to_next, to_atlas.inverse()) : warp.map(to_atlas, to_next.inverse()),
                         method, output_type(arguments, input.type())));
}

}  // namespace

Command mri_vol2vol() {
  return {.name = "mri_vol2vol",
          .about = "Resamples a volume through a linear transform or a morph.",
          .syntax = {.options = {option("--mov", "FILE", "The volume to move; with --inv, the output's grid"),
                                 option("--targ", "FILE",
                                        "The output's grid (the transform's target); with --inv, the volume to move"),
                                 option("--o", "FILE", "The output"),
                                 option("--lta|--reg|--xfm", "FILE", "An LTA or XFM from --mov to --targ"),
                                 option("--lta-inv", "FILE", "An LTA from --targ to --mov"),
                                 flag("--regheader", "The two share their scanner coordinates"),
                                 option("--m3z", "FILE", "A morph from the scan to an atlas; it follows any --lta"),
                                 flag("--inv|--inv-morph", "Resample --targ onto the grid of --mov"),
                                 option("--s", "SUBJECT", "Look for the morph in this subject's mri/transforms"),
                                 option("--sd", "FOLDER", "The subjects' folder (SUBJECTS_DIR)"),
                                 flag("--noDefM3zPath", "Take the morph's path as it is, despite --s"),
                                 option("--interp", "METHOD", "nearest, trilin (the default) or cubic"),
                                 flag("--nearest", "The same as --interp nearest"),
                                 flag("--trilin", "The same as --interp trilin"),
                                 flag("--cubic", "The same as --interp cubic"),
                                 option("--precision", "TYPE", "uchar, short, int or float (float)"),
                                 flag("--keep-precision", "Keep the input's type"),
                                 flag("--no-resample", "Change only the header of --mov"),
                                 refused("--fsl", "convert the matrix to an LTA"),
                                 refused("--tal", "give talairach.xfm to --xfm, and an MNI305 volume to --targ"),
                                 refused("--fstarg", "give the subject's orig.mgz to --targ"),
                                 no_effect("--no-save-reg")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
