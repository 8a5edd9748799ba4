#include "cli/command.h"
#include "io/subject_files.h"
#include "mesh/topology.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const Surface surface = read_meshed_surface(context.files, arguments.positional(0));
  const EulerCounts counts = count_elements(surface.faces, static_cast<int>(surface.vertices.size()));
  const int euler = counts.euler_number();
  const i64 twice_edges = 2 * i64{counts.edges};
  const i64 thrice_faces = 3 * i64{counts.faces};
  context.print("euler # = v-e+f = 2g-2: {} - {} + {} = {} --> {} holes", counts.vertices, counts.edges, counts.faces,
                euler, counts.handles());
  context.print("      F =2V-4:          {} {} {}-4 ({})", counts.faces,
                counts.faces == 2 * counts.vertices - 4 ? "=" : "!=", 2 * counts.vertices,
                2 * counts.vertices - 4 - counts.faces);
  context.print("      2E=3F:            {} {} {} ({})", twice_edges,
                twice_edges == thrice_faces ? "=" : "!=", thrice_faces, twice_edges - thrice_faces);
  context.print("\ntotal defect index = {}", std::abs(2 - euler) + std::abs(twice_edges - thrice_faces));
  if (const auto path = arguments.text("-o")) context.files.write(*path, format("{:5}\n", counts.handles()));
}

}  // namespace

Command mris_euler_number() {
  return {.name = "mris_euler_number",
          .about = "Prints a surface's Euler number and its number of holes.",
          .syntax = {.positionals = "SURFACE",
                     .options = {option("-o", "FILE", "Also write the number of holes here")},
                     .ignore_case = true},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
