#include "cli/command.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "surface/flatten.h"
#include "surface/inflate.h"
#include "surface/patch.h"

namespace gyrus::commands {
namespace {

struct Disc {
  std::vector<Int3> faces;
  std::vector<Vec3> metric, guide;
};

/// FreeSurfer takes the hemisphere from the two letters before the name's first dot.
std::string metric_path(const Arguments& arguments) {
  const std::string& input = arguments.positional(0);
  const std::string stem = lower_case(file_name_of(input).substr(0, file_name_of(input).find('.')));
  if (!stem.ends_with("lh") && !stem.ends_with("rh")) {
    throw Error("{}: the name does not tell the hemisphere; begin it with lh. or rh.", input);
  }
  return hemisphere_path(folder_of(input), stem.substr(stem.size() - 2), arguments.text("-o").value_or("smoothwm"));
}

Disc disc_from_patch(const Context& context, const std::string& path, const std::string& surface_path) {
  const Patch patch = read_patch(context.files, path);
  const Surface surface = read_meshed_surface(context.files, surface_path);
  std::vector<Vec3> guide = surface.vertices;
  std::vector<u8> chosen(guide.size());
  for (const PatchPoint& point : patch) {
    if (point.vertex < 0 || static_cast<size_t>(point.vertex) >= guide.size()) {
      throw Error("{}: vertex {} is not among the {} of {}; cut the patch from that mesh", path, point.vertex,
                  guide.size(), surface_path);
    }
    chosen[point.vertex] = 1;
    guide[point.vertex] = point.position;
  }
  return {faces_among(surface.faces, chosen), surface.vertices, guide};
}

Disc disc_from_label(const Arguments& arguments, const Context& context) {
  const Surface surface = read_meshed_surface(context.files, metric_path(arguments));
  std::vector<u8> chosen = read_label_as_mask(context.files, arguments.required("-l"), surface.vertices.size());
  for (int ring = 0; ring < std::min(arguments.integer("-l", 1).value_or(0), 1000); ++ring) {
    const std::vector<u8> before = chosen;
    for (const Int3& face : surface.faces) {
      if (before[face.x] + before[face.y] + before[face.z] > 0) chosen[face.x] = chosen[face.y] = chosen[face.z] = 1;
    }
  }
  const Mesh mesh(context.device(), surface);
  return {faces_among(surface.faces, chosen), surface.vertices,
          inflate(mesh, {mesh.device(), surface.vertices}, {}).points.download()};
}

Disc read_disc(const Arguments& arguments, const Context& context) {
  if (arguments.has("-l")) return disc_from_label(arguments, context);
  if (!arguments.has("-1")) return disc_from_patch(context, arguments.positional(0), metric_path(arguments));
  const Surface surface = read_meshed_surface(context.files, arguments.positional(0));
  return {surface.faces, surface.vertices, surface.vertices};
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input = arguments.positional(0);
  const std::string output = path_beside_surface(arguments.positional(1), input);
  const int rings = arguments.integer_in("-dilate", 0, 0, 1000);
  Disc disc = read_disc(arguments, context);
  if (rings > 0) disc.faces = trimmed(std::move(disc.faces), static_cast<int>(disc.metric.size()), rings);
  const FlatMap map = about(arguments.text("-l").value_or(input),
                            [&] { return flatten(context.device(), disc.faces, disc.metric, disc.guide); });
  write_patch(context.files, output, map.patch);
  const std::string report =
      format("final distance error %{:.2f}\n{} folded faces\n", map.distance_error_percent, map.folded_faces);
  context.write_output(report);
  context.files.write(file_name_of(output) + ".out", report);
  if (map.folded_faces > 0) {
    context.warn("{}: faults of the mesh leave {} folded face(s); mris_fix_topology repairs them", input,
                 map.folded_faces);
  }
}

}  // namespace

Command mris_flatten() {
  return {
      .name = "mris_flatten",
      .about =
          "Lays a patch of cortex flat, without folds and with little distortion of distances.\n\n"
          "The final figures also go to OUT.out in the current folder.",
      .syntax = {.positionals = "PATCH OUT",
                 .options = {option("-o", "NAME", "The surface beside the patch whose distances are kept (smoothwm)"),
                             option("-dilate", "RINGS", "Widen the cuts (0)"),
                             option("-l", "LABEL RINGS",
                                    "Flatten this label, grown by so many rings, in the patch's place"),
                             flag("-1", "The input is a whole open surface"),
                             no_effect("-distances|-vnum", "RING SAMPLES"), no_effect("-n", "N"), no_effect("-p", "N"),
                             no_effect("-a", "N"), no_effect("-tol", "X"), no_effect("-w", "N"), no_effect("-s", "X"),
                             no_effect("-seed", "N"), no_effect("-norand")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
