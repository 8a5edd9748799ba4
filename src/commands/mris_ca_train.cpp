#include "cli/surface_inputs.h"
#include "io/subject_files.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string hemisphere = checked_hemisphere(arguments.positional(0));
  const std::string output = spherical_atlas_path(arguments.positional(-1), "", "");
  const auto blur_mm = static_cast<float>(arguments.number_in("-blur", 3, 0, 30));
  const std::vector<Vec3> nodes = icosphere(atlas_order).vertices;
  std::vector<std::vector<i32>> examples;
  ColourTable table;
  for (auto subject = arguments.positionals().begin() + 3; subject + 1 < arguments.positionals().end(); ++subject) {
    const std::string folder = context.subject_folder(*subject, arguments.text("-sdir"));
    const Surface sphere = read_registered(context, folder, hemisphere, arguments.positional(1)).sphere;
    const std::string path = hemisphere_path(folder + "/label", hemisphere, arguments.positional(2), ".annot");
    const Annotation annotation = read_annotation_for(context.files, path, sphere.vertices.size());
    if (examples.empty()) table.entries = annotation.table.entries;
    if (!std::ranges::equal(table.entries, annotation.table.entries, {}, &ColourEntry::name, &ColourEntry::name)) {
      throw Error("{}: its regions are not the first subject's; give annotations with one colour table", path);
    }
    examples.push_back(gathered(annotation.regions, nearest_vertices(context.device(), sphere.vertices, nodes)));
  }
  table.source = arguments.positional(2) + ".annot.ctab";
  write_region_atlas(context, output, train_region_atlas(context.device(), examples, table, blur_mm));
}

}  // namespace

Command mris_ca_train() {
  return {
      .name = "mris_ca_train",
      .about =
          "Makes an atlas for mris_ca_label from registered subjects' annotations.\n\n"
          "OUT is an .mgz file, not FreeSurfer's .gcs. A subject listed several times counts that often.",
      .syntax = {.positionals = "HEMISPHERE SPHERE ANNOTATION SUBJECT... OUT",
                 .options = {option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                             option("-blur", "MM", "How uncertain a border's place is, as a standard deviation (3)")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
