#include "cli/command.h"
#include "io/subject_files.h"
#include "mesh/crossing.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  Surface surface = read_meshed_surface(context.files, path);
  const Mesh mesh(context.device(), surface);
  Buffer<Vec3> points(context.device(), surface.vertices);
  if (const int left = remove_crossings(mesh, points); left > 0)
    throw Error("{}: {} vertices still lie on crossings after smoothing; repair it with mris_fix_topology", path, left);
  surface.vertices = points.download();
  write_surface(context.files, path_beside_surface(arguments.positional(1), path), surface);
}

}  // namespace

Command mris_remove_intersection() {
  return {.name = "mris_remove_intersection",
          .about = "Smooths a surface where it passes through itself, until it no longer does.",
          .syntax = {.positionals = "IN OUT",
                     .options = {refused("-map|-fill-holes", "only the repaired surface is written")}},
          .run = run};
}

}  // namespace gyrus::commands
