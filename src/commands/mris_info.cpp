#include "cli/command.h"
#include "cli/matrix_text.h"
#include "io/colour_table_file.h"
#include "io/geometry_fields.h"
#include "io/gifti_file.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "mesh/topology.h"

namespace gyrus::commands {
namespace {

std::string description_of(const Annotation& annotation) { return colour_table_text(annotation.table); }

/// Scripts search these lines, so their names are FreeSurfer's.
std::string description_of(const Surface& surface) {
  const auto vertex_count = static_cast<int>(surface.vertices.size());
  const auto at = [&](int vertex) { return surface.vertices[vertex].as<double>(); };
  double area = 0;
  for (const Int3 face : surface.faces) area += length(cross(at(face.y) - at(face.x), at(face.z) - at(face.x))) / 2;
  const std::vector<CountedEdge> edges = list_edges(surface.faces, vertex_count);
  double mean_edge = 0;
  double mean_squared_edge = 0;
  for (const CountedEdge& edge : edges) {
    mean_edge += length(at(edge.low) - at(edge.high)) / edges.size();
    mean_squared_edge += square(length(at(edge.low) - at(edge.high))) / edges.size();
  }
  Vec3d low = at(0);
  Vec3d high = low;
  for (int vertex = 0; vertex < vertex_count; ++vertex) {
    low = each_min(low, at(vertex));
    high = each_max(high, at(vertex));
  }
  const Vec3d centre = (low + high) / 2.0;
  std::string text = format(
      "SURFACE INFO ========================================\nnum vertices: {}\nnum faces   : {}\n"
      "surface area: {:g}\nAvgFaceArea      {:f}\nAvgVtxArea       {:f}\nAvgVtxDist       {:f}\nStdVtxDist       {:f}\n"
      "ctr         : ({:g}, {:g}, {:g})\nvertex locs : {}\n",
      vertex_count, surface.faces.size(), area, area / surface.faces.size(), area / vertex_count, mean_edge,
      std::sqrt(std::max(mean_squared_edge - square(mean_edge), 0.0)), centre.x, centre.y, centre.z,
      surface.in_scanner_space ? "scannerRAS" : "surfaceRAS");
  if (const auto& grid = surface.geometry) {
    text += format("Volume Geometry (vg)\n{}Volume Geometry vox2ras\n{}\nVolume Geometry vox2ras-tkr\n{}\n",
                   volume_info_text({grid, surface.volume_file}), matrix_text(grid->voxel_to_scanner(), "", 10, 5),
                   matrix_text(grid->voxel_to_surface(), "", 10, 5));
    text += format("c_(ras) : ({:.4f}, {:.4f}, {:.4f})\n", grid->centre.x, grid->centre.y, grid->centre.z);
  }
  text += format("nvertices   {}\nnfaces      {}\ntotal_area  {:f}\nvtx0xyz   {:f} {:f} {:f}\n", vertex_count,
                 surface.faces.size(), area, at(0).x, at(0).y, at(0).z);
  return surface.group_area > 0 ? text + format("group_avg_surf_area  {:f}\n", surface.group_area) : text;
}

std::string description_of(const Arguments& arguments, const Files& files, const std::string& path) {
  if (has_ending(path, ".annot")) return description_of(read_annotation(files, path));
  if (names_gifti(path)) {
    const Gifti gifti = files.decode(path, decode_gifti);
    if (!gifti.surface && gifti.annotation) return description_of(*gifti.annotation);
    if (!gifti.surface && !gifti.maps.empty())
      return format("nmaps       {}\nnvertices   {}\n", gifti.maps.size(), gifti.maps[0].size());
  }
  const Surface surface = read_surface(files, path);
  const size_t count = surface.vertices.size();
  if (arguments.has("--v")) {
    const int vertex = arguments.integer_in("--v", 0, 0, static_cast<int>(count) - 1);
    const Vec3 p = surface.vertices[vertex];
    return format("v {}: ({:.1f}, {:.1f}, {:.1f})\n", vertex, p.x, p.y, p.z);
  }
  std::string text;
  if (const auto values = arguments.text("--c")) {
    read_vertex_values(files, *values, count);
    text += format("{} has the same number of vertices as {}\n", *values, path);
  }
  if (const auto regions = arguments.text("--a")) {
    text += format("{} has the same number of vertices as {}\n{}", *regions, path,
                   description_of(read_annotation_for(files, *regions, count)));
  }
  return text + description_of(surface);
}

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("--s") == !arguments.positionals().empty()) throw Error("it needs a file or --s; see --help");
  const std::string path =
      arguments.has("--s")
          ? hemisphere_path(context.subject_folder(arguments.required("--s", 0)) + "/surf",
                            checked_hemisphere(arguments.required("--s", 1)), arguments.required("--s", 2))
          : arguments.positional(0);
  const std::string text = description_of(arguments, context.files, path);
  if (const auto output = arguments.text("--o")) return context.files.write(*output, text);
  context.write_output(text);
}

}  // namespace

Command mris_info() {
  return {.name = "mris_info",
          .about = "Describes a surface, an annotation or a GIFTI file.",
          .syntax = {.positionals = "[FILE]",
                     .options = {option("--s", "SUBJECT HEMISPHERE NAME", "The surface, in place of FILE"),
                                 option("--v", "N", "Print only this vertex's position"),
                                 option("--c", "FILE", "Check that these values fit the surface"),
                                 option("--a", "FILE", "Check that this annotation fits it, and list its regions"),
                                 option("--o", "FILE", "Write here instead of printing")}},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
