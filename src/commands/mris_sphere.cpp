#include "cli/command.h"
#include "io/subject_files.h"
#include "surface/quick_sphere.h"
#include "surface/sphere.h"

namespace gyrus::commands {
namespace {

float radius_from(const Arguments& arguments, const Context& context, const Surface& inflated) {
  if (!arguments.has("-RA"))
    return static_cast<float>(arguments.number_in("-radius", standard_sphere_radius, 0.01, 5000));
  const Mesh mesh(context.device(), inflated);
  return static_cast<float>(std::sqrt(total_area(mesh, Buffer<Vec3>(mesh.device(), inflated.vertices)) / (4 * pi)));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input = arguments.positional(0);
  Surface surface = read_meshed_surface(context.files, input);
  const float radius = radius_from(arguments, context, surface);
  if (arguments.has("-q")) {
    const Mesh mesh(context.device(), surface);
    surface.vertices = quick_sphere(mesh, {mesh.device(), surface.vertices}, radius).download();
    context.print("{} folded faces", folded_on_sphere(surface.faces, surface.vertices).size());
  } else {
    const std::string metric_path = path_beside_surface(arguments.text("-o").value_or("smoothwm"), input);
    const std::vector<Vec3> metric = read_vertices_of_same_mesh(context.files, metric_path, surface);
    SphereMap map = about(input, [&] { return map_to_sphere(context.device(), surface, metric, radius); });
    surface.vertices = std::move(map.points);
    const std::vector<int> folded = folded_on_sphere(surface.faces, surface.vertices);
    context.print("final distance error %{:.2f}\n{} folded faces", map.distance_error_percent, folded.size());
    if (!map.faults.empty() || !folded.empty()) {
      context.warn(
          "{}: the mesh is not one manifold surface at vertex {}, which leaves {} folded face(s); "
          "mris_fix_topology repairs it",
          input, map.faults.empty() ? surface.faces[folded[0]].x : map.faults[0], folded.size());
    }
  }
  write_surface(context.files, path_beside_surface(arguments.positional(1), input), surface);
}

}  // namespace

Command mris_sphere() {
  return {
      .name = "mris_sphere",
      .about = "Maps an inflated surface to a sphere, without folds and with little distortion of distances.",
      .syntax = {.positionals = "INFLATED OUT",
                 .options = {flag("-q",
                                  "Quick map of a mesh with handles: overlaps mark them, and distances are ignored"),
                             option("-o", "NAME", "The surface beside the input whose distances are kept (smoothwm)"),
                             option("-radius", "MM", "Of the sphere (100)"),
                             flag("-RA", "Use the radius that keeps the area"), no_effect("-a", "N"),
                             no_effect("-p", "N"), no_effect("-n", "N"), no_effect("-tol", "X"),
                             no_effect("-distances|-vnum", "RING SAMPLES"), no_effect("-remove_negative", "0|1"),
                             no_effect("-i"), no_effect("-in", "N"), no_effect("-seed", "N"), no_effect("-w", "N")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
