#include "cli/command.h"
#include "io/gifti_file.h"
#include "io/mesh_export.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

using Maps = std::vector<std::vector<float>>;

void move_to_space(Surface& surface, bool scanner) {
  if (surface.in_scanner_space == scanner) return;
  if (!surface.geometry) throw Error("it does not say which volume it was made from, so it cannot be moved");
  const Affined to_scanner = surface.geometry->surface_to_scanner();
  const Affined matrix = scanner ? to_scanner : to_scanner.inverse();
  for (Vec3& vertex : surface.vertices) vertex = matrix(vertex.as<double>()).as<float>();
  surface.in_scanner_space = scanner;
}

Surface converted_surface(const Arguments& arguments, const Files& files, const std::string& path) {
  Surface surface = read_surface(files, path);
  if (arguments.has("--to-scanner") || arguments.has("--to-tkr"))
    about(path, [&] { move_to_space(surface, arguments.position("--to-scanner") > arguments.position("--to-tkr")); });
  const auto scale = static_cast<float>(arguments.number_in("-s", 1, 1e-6, 1e6));
  for (Vec3& vertex : surface.vertices) vertex *= scale;
  return surface;
}

void combine(const Arguments& arguments, const Files& files) {
  if (arguments.positionals().size() != 1) throw Error("it needs --combinesurfs FIRST SECOND OUT");
  Surface whole = converted_surface(arguments, files, arguments.required("--combinesurfs", 0));
  const Surface second = converted_surface(arguments, files, arguments.required("--combinesurfs", 1));
  if (whole.in_scanner_space != second.in_scanner_space)
    throw Error("only one of the two surfaces is in scanner space; add --to-scanner or --to-tkr");
  const auto offset = static_cast<int>(whole.vertices.size());
  whole.vertices.insert(whole.vertices.end(), second.vertices.begin(), second.vertices.end());
  for (const Int3 face : second.faces) whole.faces.push_back(face + Int3{offset, offset, offset});
  write_surface(files, path_beside_surface(arguments.positional(0), "./lh."), whole);
}

Maps read_maps(const Files& files, const std::string& path, size_t vertex_count) {
  Maps maps;
  if (names_gifti(path)) {
    maps = files.decode(path, decode_gifti).maps;
  } else if (names_volume(path)) {
    const Volume volume = read_volume(files, path);
    const std::vector<float> values = volume.as_floats();
    const i64 count = volume.geometry.voxel_count();
    for (auto start = values.begin(); start != values.end(); start += count) maps.emplace_back(start, start + count);
  } else {
    maps = {read_vertex_values(files, path)};
  }
  if (maps.empty() || std::ranges::any_of(maps, [&](const auto& map) { return map.size() != vertex_count; }))
    throw Error("{}: it does not have a value for each of the surface's {} vertices", path, vertex_count);
  return maps;
}

void write_maps(const Files& files, const std::string& path, const Maps& maps, const Surface& surface) {
  if (maps.size() == 1 && has_ending(path, ".asc")) return files.write(path, encode_ascii_values(surface, maps[0]));
  if (maps.size() == 1) return write_vertex_values(files, path, maps[0], surface.faces.size());
  if (!names_volume(path))
    throw Error("{}: it cannot hold {} maps; pick one with --da_num, or write .gii or .mgz", path, maps.size());
  std::vector<float> values;
  for (const auto& map : maps) values.insert(values.end(), map.begin(), map.end());
  write_volume(files, path,
               {.geometry = {.size = {static_cast<int>(maps[0].size()), 1, 1}},
                .frames = static_cast<int>(maps.size()),
                .voxels = std::move(values)});
}

void run(const Arguments& arguments, const Context& context) {
  const Files& files = context.files;
  if (arguments.has("--combinesurfs")) return combine(arguments, files);
  if (arguments.positionals().size() != 2) throw Error("it needs a surface and an output; see --help");
  if (arguments.has("-c") && arguments.has("--annot")) throw Error("give -c or --annot, not both");
  const std::string& input = arguments.positional(0);
  const std::string& output = arguments.positional(1);
  const Surface surface = converted_surface(arguments, files, input);

  Gifti content{.hemisphere = names_gifti(input) ? files.decode(input, decode_gifti).hemisphere : ""};
  if (content.hemisphere.empty()) content.hemisphere = hemisphere_of(input);
  std::string source = arguments.text("-c").value_or(arguments.text("--annot").value_or(input));
  if (const std::string beside = path_beside_surface(source, input); !files.exists(source) && files.exists(beside))
    source = beside;
  if (arguments.has("-c")) {
    content.maps = read_maps(files, source, surface.vertices.size());
    if (arguments.has("--da_num"))
      content.maps = {content.maps[arguments.integer_in("--da_num", 0, 0, static_cast<int>(content.maps.size()) - 1)]};
  } else if (arguments.has("--da_num")) {
    throw Error("--da_num picks among the maps of -c");
  } else if (arguments.has("--annot")) {
    content.annotation = read_annotation_for(files, source, surface.vertices.size());
  } else {
    content.surface = surface;
  }

  if (names_gifti(output)) return files.write(output, encode_gifti(content, file_name_of(source)));
  if (content.annotation) return write_annotation(files, output, *content.annotation);
  if (content.surface) return write_surface(files, output, surface);
  write_maps(files, output, content.maps, surface);
}

}  // namespace

Command mris_convert() {
  return {.name = "mris_convert",
          .about =
              "Converts a surface, or values or regions on it, to and from GIFTI.\n\n"
              "The ending picks the format: .gii, or FreeSurfer's own. It also writes .stl and .asc.\n"
              "For example: mris_convert -c lh.thickness lh.white lh.thickness.shape.gii",
          .syntax =
              {.positionals = "[SURFACE] OUT",
               .options = {option("-c|-f", "FILE", "Convert these per-vertex values instead of the surface"),
                           option("--annot", "FILE", "Convert these regions instead of the surface"),
                           option("--da_num", "N", "Keep only this map of -c, counted from 0"),
                           flag("--to-scanner", "Move the vertices to scanner coordinates"),
                           flag("--to-tkr", "Move them to surface coordinates"), option("-s", "FACTOR", "Scale them"),
                           option("--combinesurfs", "FIRST SECOND", "Join two surfaces; a bare OUT gets lh. in front"),
                           refused("--label|--labelstats|--parcstats", "labels are converted only as --annot"),
                           refused("-p|-n|-v|-a|-o|-r|-t|--vol-geom", "it converts only whole surfaces, as they are")}},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
