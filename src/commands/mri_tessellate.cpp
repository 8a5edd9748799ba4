#include "cli/command.h"
#include "io/surface_file.h"
#include "io/volume_file.h"
#include "surface/tessellate.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(0);
  const std::optional<int> label = parse_integer(arguments.positional(1));
  if (!label) throw Error("the label must be a whole number, not '{}'", arguments.positional(1));
  const int most_vertices =
      arguments.integer_in("-maxv", std::numeric_limits<int>::max(), 1, std::numeric_limits<int>::max());
  const Volume input = read_volume(context.files, path);

  const bool in_scanner_space = arguments.has("-n");
  Surface surface = tessellate(threshold(to_image<i32>(context.device(), input), *label, *label),
                               in_scanner_space ? input.geometry.voxel_to_scanner() : input.geometry.voxel_to_surface(),
                               Contacts::shared);
  if (surface.faces.empty())
    throw Error("{}: no voxel has the value {}; give a value that the volume holds", path, *label);
  if (std::ssize(surface.vertices) > most_vertices)
    throw Error("{}: the surface has {} vertices; raise -maxv", path, surface.vertices.size());
  surface.geometry = input.geometry;
  surface.volume_file = path;
  surface.in_scanner_space = in_scanner_space;
  write_surface(context.files, arguments.positional(2), surface);
  context.print("{} vertices, {} triangles", surface.vertices.size(), surface.faces.size());
}

}  // namespace

Command mri_tessellate() {
  return {.name = "mri_tessellate",
          .about =
              "Makes a surface from the voxel faces around a label.\n\nIt writes triangles, two for each face, and "
              "closes the surface at the volume's edge.",
          .syntax = {.positionals = "VOLUME LABEL OUT",
                     .options =
                         {
                             flag("-n", "Scanner coordinates in place of surface RAS"),
                             option("-maxv|-max_vertices", "N", "Refuse a surface with more vertices (no limit)"),
                             no_effect("-seed", "N"),
                             refused("-a", "one label is tessellated at a time"),
                         },
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
