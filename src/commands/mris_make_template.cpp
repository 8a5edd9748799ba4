#include <numeric>

#include "cli/surface_inputs.h"
#include "io/subject_files.h"

namespace gyrus::commands {
namespace {

/// With the places and the cortex only if the subject has both.
FoldingMaps folding_of(const Arguments& arguments, const Context& context, const std::string& subject) {
  const std::string hemisphere = checked_hemisphere(arguments.positional(0));
  const std::string folder = context.subject_folder(subject, arguments.text("-sdir"));
  const RegisteredSubject registered = read_registered(context, folder, hemisphere, arguments.positional(1));
  const size_t count = registered.sphere.vertices.size();
  const auto beside = [&](const char* name) { return path_beside_surface(name, registered.sphere_path); };
  FoldingMaps maps{read_vertex_values(context.files, beside("sulc"), count),
                   read_vertex_values(context.files, beside("curv"), count)};
  const std::string cortex = hemisphere_path(folder + "/label", hemisphere, "cortex.label");
  if (context.files.exists(beside("white")) && context.files.exists(cortex)) {
    maps.places = read_vertices_of_same_mesh(context.files, beside("white"), registered.sphere);
    maps.cortex = read_label_as_map(context, cortex, count);
  }
  return sample_folding(context.device(), registered.sphere.vertices, maps);
}

/// A map that one subject lacks is dropped.
template <class T>
void add_share(std::vector<T>& mean, const std::vector<T>& map, float share) {
  mean.resize(std::min(mean.size(), map.size()));
  for (size_t vertex = 0; vertex < mean.size(); ++vertex) mean[vertex] += map[vertex] * share;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string output = spherical_atlas_path(arguments.positional(-1), "", "");
  const std::vector<std::string> subjects(arguments.positionals().begin() + 2, arguments.positionals().end() - 1);
  const std::vector<float> zeros(atlas_vertex_count);
  FoldingMaps mean{zeros, zeros, std::vector<Vec3>(atlas_vertex_count), zeros};
  const float share = 1 / static_cast<float>(subjects.size());
  for (const std::string& subject : subjects) {
    const FoldingMaps maps = folding_of(arguments, context, subject);
    // The units of sulc changed in FreeSurfer 6, so each subject's is scaled to a root mean square of 1.
    const double squares = std::inner_product(maps.sulc.begin(), maps.sulc.end(), maps.sulc.begin(), 1e-20);
    add_share(mean.sulc, maps.sulc, share * static_cast<float>(std::sqrt(atlas_vertex_count / squares)));
    add_share(mean.curv, maps.curv, share);
    add_share(mean.places, maps.places, share);
    add_share(mean.cortex, maps.cortex, share);
  }
  write_folding_atlas(context, output, mean);
}

}  // namespace

Command mris_make_template() {
  return {.name = "mris_make_template",
          .about =
              "Averages registered subjects' sulc and curv into an atlas for mris_register.\n\n"
              "If all have a white surface and a cortex.label, those are averaged too. "
              "OUT is an .mgz file, not FreeSurfer's .tif.",
          .syntax = {.positionals = "HEMISPHERE SPHERE SUBJECT... OUT",
                     .options = {option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"), no_effect("-norot")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
