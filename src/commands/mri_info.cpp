#include <numeric>

#include "cli/command.h"
#include "cli/matrix_text.h"
#include "io/path.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

struct Described {
  std::string path;
  Volume volume;

  const Geometry& grid() const { return volume.geometry; }
  bool is_mgh() const { return has_ending(path, ".mgz") || has_ending(path, ".mgh") || has_ending(path, ".mgh.gz"); }
  std::string file_format() const { return is_mgh() ? "MGH" : "nii"; }
  double flip_degrees() const { return volume.scan.flip_radians * 180 / pi; }

  /// The scanner axis that each voxel axis runs along; no two get the same.
  std::array<int, 3> nearest_axes() const {
    const auto fit = [&](const std::array<int, 3>& to) {
      return std::abs(grid().axes[0][to[0]]) + std::abs(grid().axes[1][to[1]]) + std::abs(grid().axes[2][to[2]]);
    };
    std::array<int, 3> tried{0, 1, 2};
    std::array<int, 3> best = tried;
    while (std::ranges::next_permutation(tried).found) {
      if (fit(tried) > fit(best)) best = tried;
    }
    return best;
  }

  std::string orientation() const {
    std::string letters;
    for (int k = 0; const int axis : nearest_axes()) letters += (grid().axes.at(k++)[axis] > 0 ? "RAS" : "LPI")[axis];
    return letters;
  }

  std::string slice_direction() const { return std::array{"sagittal", "coronal", "axial"}.at(nearest_axes()[2]); }

  bool is_conformed() const {
    return grid().has_conformed_axes() && grid().size == Geometry{}.size &&
           length(grid().voxel_size - Geometry{}.voxel_size) < 1e-4 && volume.type() == VoxelType::uchar;
  }

  std::string statistics() const {
    const std::vector<float> values = volume.as_floats();
    const auto [least, most] = std::ranges::minmax(values);
    return format("{:g} {:g} {:g}", least, most, std::accumulate(values.begin(), values.end(), 0.0) / values.size());
  }
};

std::string text_of(double value) { return format("{:g}", value); }
std::string text_of(Vec3d value) { return format("{:g} {:g} {:g}", value.x, value.y, value.z); }
std::string text_of(const Affined& matrix) { return matrix_text(matrix, "", 10, 5); }

struct Question {
  const char* flag;
  const char* help;
  std::string (*answer)(const Described&);
};

using File = const Described&;
constexpr std::array type_names{"uchar", "short", "int", "float"};
constexpr Question questions[] = {
    {"--conformed", "Whether it is 256 bytes a side, of 1 mm, with LIA axes",
     [](File file) { return std::string(file.is_conformed() ? "yes" : "no"); }},
    {"--type", "The voxel type", [](File file) { return std::string(type_names.at(file.volume.voxels.index())); }},
    {"--format", "The file's format", [](File file) { return file.file_format(); }},
    {"--dim", "The three sizes and the number of frames",
     [](File file) {
       return format("{} {} {} {}", file.grid().size.x, file.grid().size.y, file.grid().size.z, file.volume.frames);
     }},
    {"--ncols|--width", "The first size", [](File file) { return std::to_string(file.grid().size.x); }},
    {"--nrows|--height", "The second", [](File file) { return std::to_string(file.grid().size.y); }},
    {"--nslices|--depth", "The third", [](File file) { return std::to_string(file.grid().size.z); }},
    {"--nframes", "The number of frames", [](File file) { return std::to_string(file.volume.frames); }},
    {"--res", "The three voxel sizes and the repetition time",
     [](File file) {
       const Vec3d mm = file.grid().voxel_size;
       return format("{:5.3f} {:5.3f} {:5.3f} {:5.3f}", mm.x, mm.y, mm.z, file.volume.scan.repetition_ms);
     }},
    {"--cres", "The first voxel size", [](File file) { return text_of(file.grid().voxel_size.x); }},
    {"--rres", "The second", [](File file) { return text_of(file.grid().voxel_size.y); }},
    {"--sres", "The third", [](File file) { return text_of(file.grid().voxel_size.z); }},
    {"--voxvol", "A voxel's volume", [](File file) { return text_of(file.grid().voxel_volume()); }},
    {"--tr", "The repetition time, ms", [](File file) { return text_of(file.volume.scan.repetition_ms); }},
    {"--te", "The echo time, ms", [](File file) { return text_of(file.volume.scan.echo_ms); }},
    {"--ti", "The inversion time, ms", [](File file) { return text_of(file.volume.scan.inversion_ms); }},
    {"--fa|--flip_angle", "The flip angle, degrees", [](File file) { return text_of(file.flip_degrees()); }},
    {"--orientation|--ori", "The axes' letters, such as LIA", [](File file) { return file.orientation(); }},
    {"--slicedirection", "The slices' plane", [](File file) { return file.slice_direction(); }},
    {"--cras", "The scanner position of the middle", [](File file) { return text_of(file.grid().centre); }},
    {"--p0", "That of the first voxel", [](File file) { return text_of(file.grid().voxel_to_scanner().offset); }},
    {"--vox2ras", "The matrix from voxels to the scanner",
     [](File file) { return text_of(file.grid().voxel_to_scanner()); }},
    {"--ras2vox", "Its inverse", [](File file) { return text_of(file.grid().voxel_to_scanner().inverse()); }},
    {"--det", "Its determinant", [](File file) { return text_of(file.grid().voxel_to_scanner().determinant()); }},
    {"--vox2ras-tkr", "The matrix from voxels to surface coordinates",
     [](File file) { return text_of(file.grid().voxel_to_surface()); }},
    {"--ras2vox-tkr", "Its inverse", [](File file) { return text_of(file.grid().voxel_to_surface().inverse()); }},
    {"--tkr2scanner", "The matrix from surface coordinates to the scanner",
     [](File file) { return text_of(file.grid().surface_to_scanner()); }},
    {"--scanner2tkr", "Its inverse", [](File file) { return text_of(file.grid().surface_to_scanner().inverse()); }},
    {"--stats", "The least, greatest and mean value", [](File file) { return file.statistics(); }},
};

/// Scripts search these lines, so they are laid out as FreeSurfer's.
std::string whole_description(const Described& file) {
  const Geometry& grid = file.grid();
  const ScanInfo& scan = file.volume.scan;
  const Vec3d extent = each_product(grid.size.as<double>(), grid.voxel_size);
  const int frames = file.volume.frames;
  std::string text = format("Volume information for {}\n", file.path);
  const auto add = [&](const std::string& name, const std::string& value) {
    text += format("{:>14}: {}\n", name, value);
  };
  add("type", file.file_format());
  add("dimensions",
      format("{} x {} x {}{}", grid.size.x, grid.size.y, grid.size.z, frames > 1 ? format(" x {}", frames) : ""));
  add("voxel sizes", format("{:f}, {:f}, {:f}", grid.voxel_size.x, grid.voxel_size.y, grid.voxel_size.z));
  add("type", std::array{"UCHAR (0)", "SHORT (4)", "INT (1)", "FLOAT (3)"}.at(file.volume.voxels.index()));
  add("fov", format("{:.3f}", std::max({extent.x, extent.y, extent.z})));
  add("dof", std::to_string(scan.degrees_of_freedom));
  for (int axis = 0; axis < 3; ++axis)
    add(format("{}start", "xyz"[axis]), format("-{0:.1f}, {1}end: {0:.1f}", extent[axis] / 2, "xyz"[axis]));
  add("TR", format("{:.2f} msec, TE: {:.2f} msec, TI: {:.2f} msec, flip angle: {:.2f} degrees", scan.repetition_ms,
                   scan.echo_ms, scan.inversion_ms, file.flip_degrees()));
  add("nframes", std::to_string(frames));
  text += "       PhEncDir: UNKNOWN\nras xform present\n";
  for (int row = 0; row < 3; ++row) {
    add(row == 0 ? "xform info" : "",
        format("x_{0} = {1:8.4f}, y_{0} = {2:8.4f}, z_{0} = {3:8.4f}, c_{0} = {4:10.4f}", "ras"[row], grid.axes[0][row],
               grid.axes[1][row], grid.axes[2][row], grid.centre[row]));
  }
  if (file.is_mgh()) text += format("\ntalairach xfm : {}\n", scan.talairach_path);
  const Affined matrix = grid.voxel_to_scanner();
  const std::string indent(14, ' ');
  return text + format(
                    "Orientation   : {}\nPrimary Slice Direction: {}\n\nvoxel to ras transform:\n{}\n\n"
                    "voxel-to-ras determinant {:g}\n\nras to voxel transform:\n{}\n",
                    file.orientation(), file.slice_direction(), matrix_text(matrix, indent, 9, 4), matrix.determinant(),
                    matrix_text(matrix.inverse(), indent, 9, 4));
}

std::string values_at_voxel(const Arguments& arguments, const Volume& volume) {
  i64 index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    const int place = *arguments.integer("--voxel", axis);
    if (place < 0 || place >= volume.geometry.size[axis]) throw Error("--voxel {} lies outside the volume", place);
    index = index * volume.geometry.size[axis] + place;
  }
  std::string text;
  for (int frame = 0; frame < volume.frames; ++frame, index += volume.geometry.voxel_count())
    text += std::visit([&](const auto& values) { return format("{:f}\n", 1.0 * values[index]); }, volume.voxels);
  return text;
}

void run(const Arguments& arguments, const Context& context) {
  std::string text;
  for (const std::string& path : arguments.positionals()) {
    const Described file{path, read_volume(context.files, path)};
    std::string answers;
    for (const Question& question : questions) {
      if (arguments.has(split(question.flag, "|")[0])) answers += question.answer(file) + "\n";
    }
    if (arguments.has("--voxel")) answers += values_at_voxel(arguments, file.volume);
    text += answers.empty() ? whole_description(file) : answers;
  }
  if (const auto path = arguments.text("--o")) return context.files.write(*path, text);
  context.write_output(text);
}

}  // namespace

Command mri_info() {
  std::vector<Option> options;
  for (const Question& question : questions) options.push_back(flag(question.flag, question.help));
  options.push_back(option("--voxel", "X Y Z", "The values at this voxel"));
  options.push_back(option("--o", "FILE", "Write here instead of printing"));
  return {.name = "mri_info",
          .about = "Describes a volume.\n\nWith flags it prints only what they ask for.",
          .syntax = {.positionals = "VOLUME...", .options = options, .ignore_case = true},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
