#include "cli/command.h"
#include "io/path.h"
#include "io/surface_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/conform_head.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

bool conforms(const Arguments& arguments) {
  return std::ranges::any_of(std::array{"--conform", "--cw256", "--conform_min", "--conform_size", "--conform-dc"},
                             [&](const char* name) { return arguments.has(name); });
}

std::array<Vec3d, 3> axes_named(const std::string& letters) {
  std::array<Vec3d, 3> axes{};
  for (size_t k = 0; k < 3 && letters.size() == 3; ++k) {
    const size_t found = std::string_view("raslpi").find(lower_case(letters)[k]);
    if (found != std::string_view::npos) axes.at(k)[static_cast<int>(found % 3)] = found < 3 ? 1 : -1;
  }
  if (dot(axes[0], cross(axes[1], axes[2])) == 0)
    throw Error("--out_orientation needs three letters such as RAS or LIA, not '{}'", letters);
  return axes;
}

/// `head` is the scan if --head was given, and otherwise empty.
Geometry output_grid(const Arguments& arguments, const Context& context, Geometry grid, const Image<float>& head) {
  if (const auto like = arguments.text("--reslice_like")) return read_volume(context.files, *like).geometry;
  if (conforms(arguments)) {
    const double finest = std::min({grid.voxel_size.x, grid.voxel_size.y, grid.voxel_size.z});
    const double voxel_mm =
        arguments.number_in("--conform_size", arguments.has("--conform_min") ? finest : 1, 0.01, 100);
    const ConformSettings settings{voxel_mm, arguments.has("--cw256"), arguments.has("--conform-dc")};
    grid = head.empty() ? conformed_geometry(grid, settings) : conformed_around_head(head, settings);
  }
  for (int axis = 0; axis < 3 && arguments.has("--voxsize"); ++axis) {
    const double mm = *arguments.number("--voxsize", axis);
    if (mm < 0.01) throw Error("--voxsize needs sizes of at least 0.01 mm");
    grid.size[axis] = static_cast<int>(std::clamp(std::round(grid.size[axis] * grid.voxel_size[axis] / mm), 1.0, 1e6));
    grid.voxel_size[axis] = mm;
  }
  if (const auto letters = arguments.text("--out_orientation")) grid = reoriented(grid, axes_named(*letters));
  about("the output", [&] { check_grid(grid, 1); });
  return grid;
}

VoxelType output_type(const Arguments& arguments, VoxelType input) {
  const auto name = arguments.text("--out_data_type");
  if (!name) return conforms(arguments) && !arguments.has("--nochange") ? VoxelType::uchar : input;
  const std::array<std::string, 4> names{"uchar", "short", "int", "float"};
  const auto* found = std::ranges::find(names, lower_case(*name));
  if (found == names.end()) throw Error("--out_data_type must be uchar, short, int or float, not '{}'", *name);
  return static_cast<VoxelType>(found - names.begin());
}

LinearTransform transform_of(const Arguments& arguments, const Context& context) {
  if (const auto path = arguments.text("--apply_transform")) return read_transform(context.files, *path);
  if (const auto path = arguments.text("--apply_inverse_transform"))
    return read_transform(context.files, *path).inverse();
  return {};
}

struct Conversion {
  Geometry grid;
  Affined to_input;
  VoxelType type;
  std::string method;
  bool rescale;

  Volume of_frame(Device& device, const Volume& input, int frame) const {
    // Labels above 2^24 would not survive as floats.
    if (method == "nearest" && !rescale && input.type() == VoxelType::int32) {
      return to_volume(resample_nearest(to_image<i32>(device, input, frame), grid, to_input), type, input.scan);
    }
    return of_image(to_image<float>(device, input, frame), input);
  }

  Volume of_image(Image<float> image, const Volume& input) const {
    if (rescale) image = scale_to_bytes(image);
    if (method == "nearest") return to_volume(resample_nearest(image, grid, to_input), type, input.scan);
    return to_volume(method == "cubic" ? resample_cubic(image, grid, to_input) : resample_linear(image, grid, to_input),
                     type, input.scan);
  }
};

/// Whether every output voxel falls on an input voxel, so that interpolation could only add rounding errors.
bool only_reorders(const Affined& to_input) {
  bool whole = true;
  for (int k = 0; k < 12; ++k) {
    const double value = to_input.column(k % 4)[k / 4];
    whole = whole && std::abs(value - std::round(value)) < (k % 4 == 3 ? 1e-3 : 1e-6);
  }
  return whole;
}

void check_named_format(const Arguments& arguments, const std::string& flag, const std::string& path) {
  const auto named = arguments.text(flag);
  if (!named) return;
  const std::string kind = lower_case(*named);
  const bool fits = kind == "dicom" || kind == "siemens_dicom" ? flag == "--in_type" && !names_volume(path)
                    : kind.starts_with("mg")
                        ? has_ending(path, ".mgh") || has_ending(path, ".mgz")
                        : kind.starts_with("nii") && (has_ending(path, ".nii") || has_ending(path, ".nii.gz"));
  if (!fits) throw Error("{}: {} {} does not fit its name, which chooses the format here", path, flag, *named);
}

void run(const Arguments& arguments, const Context& context) {
  std::vector<std::string> paths = arguments.positionals();
  if (const auto path = arguments.text("--input_volume")) paths.insert(paths.begin(), *path);
  if (const auto path = arguments.text("--output_volume")) paths.push_back(*path);
  if (paths.size() != 2) throw Error("it needs one input and one output; see --help");
  check_named_format(arguments, "--in_type", paths[0]);
  check_named_format(arguments, "--out_type", paths[1]);
  const std::string method = arguments.text("--resample_type").value_or("interpolate");
  if (method != "interpolate" && method != "nearest" && method != "cubic")
    throw Error("--resample_type must be interpolate, nearest or cubic, not '{}'", method);

  const Volume input =
      arguments.has("--head") ? read_scan(context.files, paths[0]) : read_volume(context.files, paths[0]);
  Image<float> head;
  if (arguments.has("--head"))
    head = about(paths[0], [&] { return with_dark_air(to_image<float>(context.device(), input)); });
  const LinearTransform transform = transform_of(arguments, context);
  const Geometry grid = output_grid(arguments, context, transform.target.value_or(input.geometry), head);
  const Affined to_input = transform.voxel_matrix(input.geometry, grid).inverse();
  const VoxelType type = output_type(arguments, input.type());
  const bool rescale =
      type == VoxelType::uchar && input.type() != type && arguments.integer("--no_scale").value_or(0) == 0;
  const Conversion conversion{grid, to_input, type, only_reorders(to_input) ? "nearest" : method, rescale};

  const int first = arguments.integer_in("--frame", 0, 0, input.frames - 1);
  Volume output =
      head.empty() ? conversion.of_frame(context.device(), input, first) : conversion.of_image(std::move(head), input);
  for (int frame = 1; frame < input.frames && !arguments.has("--frame"); ++frame)
    append_frames(output, conversion.of_frame(context.device(), input, frame));
  if (!rescale) output.colours = input.colours;
  write_volume(context.files, paths[1], output);
}

}  // namespace

Command mri_convert() {
  return {
      .name = "mri_convert",
      .about =
          "Converts a volume from MGH, NIfTI or DICOM to MGH or NIfTI, and conforms or resamples it.\n\n"
          "To conform a label volume, add -rt nearest -ns 1.",
      .syntax =
          {.positionals = "[IN] [OUT]",
           .options =
               {option("--input_volume|-i", "IN", "The input, in place of the first argument"),
                option("--output_volume|-o", "OUT", "The output, in place of the second"),
                flag(
                    "--conform|-c",
                    "A cube of 1 mm voxels with LIA axes, as bytes; 256 a side if the field of view is at most 281 mm"),
                flag("--cw256", "Conform to 256 a side, cropping if need be"),
                flag("--conform_min|-cm", "Conform at the input's finest voxel size"),
                option("--conform_size|-cs", "MM", "Conform at this voxel size"),
                flag("--conform-dc", "Conform, keeping the input's obliquity"),
                flag("--head",
                     "The input shows a head: darken its air, and conform to at most 256 mm around the brain"),
                flag("--nochange|-nc", "Keep the voxel type when conforming"),
                option("--voxsize|-vs", "X Y Z", "Resample to this voxel size"),
                option("--out_orientation", "LETTERS", "Reorder the axes, for example to RAS"),
                option("--reslice_like|-rl|--like", "VOLUME", "Resample to this volume's grid"),
                option("--apply_transform|-at", "FILE", "Move by an LTA or XFM, onto the LTA's target grid"),
                option("--apply_inverse_transform|-ait", "FILE", "Move by its inverse"),
                option("--resample_type|-rt", "METHOD", "interpolate, nearest or cubic (interpolate)"),
                option("--in_type|-it", "FORMAT", "Check that the input is mgh, mgz, nii or dicom"),
                option("--out_type|-ot", "FORMAT", "Check that the output's name is of this format"),
                option("--out_data_type|-odt", "TYPE", "uchar, short, int or float (the input's)"),
                option("--no_scale|-ns", "1", "Clamp to bytes instead of rescaling"),
                option("--frame|-f|-nth", "N", "Keep only this frame, counted from 0")}},
      .run = run};
}

}  // namespace gyrus::commands
