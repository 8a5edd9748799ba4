#include "cli/command.h"
#include "io/subject_files.h"
#include "mesh/curvature.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const int steps = arguments.integer_in("-n", 10, 0, 100'000);
  const int curvature_steps = arguments.integer_in("-a", 10, 0, 100'000);
  const std::string& input = arguments.positional(0);
  Surface surface = read_meshed_surface(context.files, input);
  const Mesh mesh(context.device(), surface);
  Buffer<Vec3> points(mesh.device(), surface.vertices);
  const double area_before = total_area(mesh, points);
  smooth(mesh, points, steps);
  if (arguments.has("-r")) {
    const auto scale = static_cast<float>(std::sqrt(area_before / std::max(total_area(mesh, points), 1e-30)));
    const Vec3 centre = bounds_of(mesh.device(), points).centre();
    transform_points(
        mesh.device(), points,
        Affine::translation(centre) * Affine::scaling({scale, scale, scale}) * Affine::translation(-centre));
  }
  surface.vertices = points.download();
  write_surface(context.files, path_beside_surface(arguments.positional(1), input), surface);
  if (arguments.has("-nw")) return;

  const auto write_map = [&](const std::string& name, const Buffer<float>& values) {
    write_vertex_values(context.files, path_beside_surface(name, input), values.download(), surface.faces.size());
  };
  write_map(arguments.text("-c").value_or("curv"), smoothed_mean_curvature(mesh, points, 2, curvature_steps));
  write_map(arguments.text("-b").value_or("area"), vertex_areas(mesh, points));
}

}  // namespace

Command mris_smooth() {
  return {.name = "mris_smooth",
          .about = "Smooths a surface, and writes its curvature and area beside the input.",
          .syntax = {.positionals = "IN OUT",
                     .options = {option("-n", "STEPS", "Moves to the mean of a vertex and its neighbours (10)"),
                                 flag("-r|-area", "Restore the total area"),
                                 flag("-nw", "Do not write the curvature and area files"),
                                 option("-c", "NAME", "The curvature file (curv)"),
                                 option("-b", "NAME", "The area file (area)"),
                                 option("-a", "STEPS", "Smoothing of the curvature (10)"), no_effect("-seed", "N"),
                                 no_effect("-w", "N"), refused("-g|-m", "only plain averaging is offered")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
