#include "cli/command.h"
#include "io/subject_files.h"
#include "surface/morphometry.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& input = arguments.positional(0);
  const Surface original = read_meshed_surface(context.files, input);
  const std::vector<Vec3> mapped = read_vertices_of_same_mesh(context.files, arguments.positional(1), original);
  std::vector<float> ratios = area_ratios(Mesh(context.device(), original), original.vertices, mapped);
  if (arguments.has("-log")) {
    for (float& ratio : ratios) ratio = std::log10(std::max(ratio, 1e-10F));
  }
  write_vertex_values(context.files, path_beside_surface(arguments.positional(2), input), ratios,
                      original.faces.size());
}

}  // namespace

Command mris_jacobian() {
  return {.name = "mris_jacobian",
          .about = "Writes how much a mapping enlarges the area about each vertex, with the totals made equal.",
          .syntax = {.positionals = "ORIGINAL MAPPED OUT",
                     .options = {flag("-log", "Write the logarithm to base 10"),
                                 refused("-noscale|-invert", "only the plain and the logarithmic ratio are offered")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
