#include <numeric>

#include "cli/surface_inputs.h"
#include "io/subject_files.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string hemisphere = checked_hemisphere(arguments.positional(0));
  const std::string output = spherical_atlas_path(arguments.positional(-1), "", "");
  const std::vector<std::string> subjects(arguments.positionals().begin() + 2, arguments.positionals().end() - 1);
  FoldingMaps mean{std::vector<float>(atlas_vertex_count), std::vector<float>(atlas_vertex_count)};
  for (const std::string& subject : subjects) {
    const auto [path, sphere] = read_registered(context, context.subject_folder(subject, arguments.text("-sdir")),
                                                hemisphere, arguments.positional(1));
    const auto read = [&](const std::string& name) {
      return read_vertex_values(context.files, path_beside_surface(name, path), sphere.vertices.size());
    };
    const FoldingMaps maps = sample_folding(context.device(), sphere.vertices, {read("sulc"), read("curv")});
    // The units of sulc changed in FreeSurfer 6, so each subject's is scaled to a root mean square of 1.
    const double squares = std::inner_product(maps.sulc.begin(), maps.sulc.end(), maps.sulc.begin(), 1e-20);
    const auto sulc_scale = static_cast<float>(std::sqrt(atlas_vertex_count / squares));
    for (int vertex = 0; vertex < atlas_vertex_count; ++vertex) {
      mean.sulc[vertex] += maps.sulc[vertex] * sulc_scale / static_cast<float>(subjects.size());
      mean.curv[vertex] += maps.curv[vertex] / static_cast<float>(subjects.size());
    }
  }
  write_folding_atlas(context, output, mean);
}

}  // namespace

Command mris_make_template() {
  return {.name = "mris_make_template",
          .about =
              "Averages registered subjects' sulc and curv into an atlas for mris_register.\n\n"
              "OUT is an .mgz file, not FreeSurfer's .tif.",
          .syntax = {.positionals = "HEMISPHERE SPHERE SUBJECT... OUT",
                     .options = {option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"), no_effect("-norot")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
