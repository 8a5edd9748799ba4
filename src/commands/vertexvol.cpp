#include "cli/command.h"
#include "io/subject_files.h"
#include "surface/cortex_maps.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("--lh") == arguments.has("--rh")) throw Error("give one of --lh and --rh");
  const std::string prefix = context.subject_folder(arguments.required("--s"), arguments.text("--sd")) +
                             (arguments.has("--lh") ? "/surf/lh." : "/surf/rh.");
  const Surface surface = read_meshed_surface(context.files, prefix + "white");
  const std::vector<Vec3> outer = read_vertices_of_same_mesh(context.files, prefix + "pial", surface);
  Device& device = context.device();
  const Mesh mesh(device, surface);
  const Buffer<Vec3> white(device, surface.vertices);
  const Buffer<Vec3> pial(device, outer);

  std::vector<float> areas = vertex_areas(mesh, white).download();
  std::ranges::transform(areas, vertex_areas(mesh, pial).download(), areas.begin(),
                         [](float a, float b) { return (a + b) / 2; });
  std::vector<float> volumes;
  if (arguments.position("--no-th3") > arguments.position("--th3")) {
    volumes = read_vertex_values(context.files, prefix + "thickness", areas.size());
    std::ranges::transform(volumes, areas, volumes.begin(), std::multiplies{});
  } else {
    volumes = vertex_volumes(mesh, white, pial).download();
  }
  write_vertex_values(context.files, prefix + "area.mid", areas, surface.faces.size());
  write_vertex_values(context.files, arguments.text("--o").value_or(prefix + "volume"), volumes, surface.faces.size());
}

}  // namespace

Command vertexvol() {
  return {.name = "vertexvol",
          .about = "Writes each vertex's grey-matter volume, and area.mid, the mean of its white and pial areas.",
          .syntax = {.options =
                         {
                             option("--s", "SUBJECT", "The subject"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                             flag("--lh", "The left hemisphere"),
                             flag("--rh", "The right hemisphere"),
                             option("--o", "FILE", "The volume map (surf/?h.volume)"),
                             flag("--th3", "Three tetrahedra for each face (the default)"),
                             flag("--no-th3", "area.mid times thickness"),
                         }},
          .run = run};
}

}  // namespace gyrus::commands
