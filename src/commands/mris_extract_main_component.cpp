#include "cli/command.h"
#include "io/surface_file.h"
#include "mesh/topology.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  Surface surface = read_surface(context.files, arguments.positional(0));
  const Pieces pieces = find_pieces(surface.faces, static_cast<int>(surface.vertices.size()));
  if (pieces.count == 0) throw Error("{}: it has no faces; make it again with mri_tessellate", arguments.positional(0));

  std::vector<int> renumbered(surface.vertices.size());
  int kept = 0;
  for (size_t vertex = 0; vertex < renumbered.size(); ++vertex) {
    if (pieces.of_vertex[vertex] != pieces.largest) continue;
    surface.vertices[kept] = surface.vertices[vertex];
    renumbered[vertex] = kept++;
  }
  surface.vertices.resize(kept);
  std::erase_if(surface.faces, [&](Int3 face) { return pieces.of_vertex[face.x] != pieces.largest; });
  for (Int3& face : surface.faces) face = {renumbered[face.x], renumbered[face.y], renumbered[face.z]};
  write_surface(context.files, path_beside_surface(arguments.positional(1), arguments.positional(0)), surface);
  context.print("kept {} of {} vertices, the largest of {} pieces", kept, renumbered.size(), pieces.count);
}

}  // namespace

Command mris_extract_main_component() {
  return {.name = "mris_extract_main_component",
          .about = "Keeps the largest connected piece of a surface.",
          .syntax = {.positionals = "IN OUT"},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
