#include "cli/surface_inputs.h"
#include "io/surface_file.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const int steps = arguments.integer_in("-a", 0, 0, 100'000);
  const std::string& word = arguments.positional(0);
  const std::string& input = arguments.positional(1);
  const size_t mark = word.rfind('#');
  const std::string frame = mark == std::string::npos ? "" : word.substr(mark + 1);
  const std::string path = spherical_atlas_path(word.substr(0, mark), hemisphere_of(input), "folding");
  if (frame != "3" && frame != "6")
    throw Error("{}: name a map of the atlas; add #3 for sulc or #6 for curvature", word);
  const FoldingMaps atlas = read_folding_atlas(context, path);
  const Surface sphere = read_sphere(context, input);

  const Mesh mesh(context.device(), sphere);
  const std::vector<i32> nearest = nearest_vertices(mesh.device(), icosphere(atlas_order).vertices, sphere.vertices);
  Buffer<float> values(mesh.device(), gathered(frame == "3" ? atlas.sulc : atlas.curv, nearest));
  smooth(mesh, values, steps);
  write_vertex_values(context.files, path_beside_surface(arguments.positional(2), input), values.download(),
                      sphere.faces.size());
}

}  // namespace

Command mrisp_paint() {
  return {.name = "mrisp_paint",
          .about =
              "Reads an atlas's mean map at the vertices of a registered sphere.\n\n"
              "ATLAS is as for mris_register. As in FreeSurfer's atlases, #3 is sulc and #6 is curvature.",
          .syntax = {.positionals = "ATLAS#MAP SPHERE OUT",
                     .options = {option("-a", "STEPS", "Smoothing of the result (0)")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
