#include "cli/surface_inputs.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/curvature.h"
#include "segmentation/cerebral_labels.h"

namespace gyrus::commands {
namespace {

void clear_on_callosum_and_ventricles(std::vector<i32>& regions, const std::vector<Vec3>& white, const Volume& aseg) {
  const std::vector<float> labels = aseg.as_floats();
  const Grid<const float> grid{{labels.data(), static_cast<i64>(labels.size())}, aseg.geometry.size};
  const Affine to_voxels = aseg.geometry.voxel_to_surface().inverse().as<float>();
  for (size_t vertex = 0; vertex < regions.size(); ++vertex) {
    const CerebralPart part = part_of(static_cast<int>(grid.nearest(to_voxels(white[vertex]))));
    if (part == CerebralPart::callosum || part == CerebralPart::ventricle) regions[vertex] = -1;
  }
}

void run(const Arguments& arguments, const Context& context) {
  constexpr int curvature_steps = 3;
  const std::string subject = context.subject_folder(arguments.positional(0), arguments.text("-sdir"));
  const std::string hemisphere = checked_hemisphere(arguments.positional(1));
  const RegionAtlas atlas =
      read_region_atlas(context, spherical_atlas_path(arguments.positional(3), hemisphere, "aparc"));
  const std::string sphere_path = hemisphere_path(subject + "/surf", hemisphere, arguments.positional(2));
  const Surface sphere = read_sphere(context, sphere_path);
  const std::vector<Vec3> white = read_vertices_of_same_mesh(
      context.files, hemisphere_path(subject + "/surf", hemisphere, arguments.text("-orig").value_or("smoothwm")),
      sphere);
  std::vector<u8> is_cortex;
  if (const auto path = arguments.text("-l"))
    is_cortex = read_label_as_mask(context.files, *path, sphere.vertices.size());

  const Mesh mesh(context.device(), sphere);
  const Buffer<float> curvature = smoothed_mean_curvature(mesh, Buffer<Vec3>(mesh.device(), white), 2, curvature_steps);
  Annotation annotation{parcellate(mesh, sphere.vertices, curvature, is_cortex, atlas), atlas.table};
  if (const auto path = arguments.text("-aseg"); path && is_cortex.empty()) {
    clear_on_callosum_and_ventricles(annotation.regions, white, read_volume(context.files, *path));
  }
  write_annotation(context.files, hemisphere_path(subject + "/label", hemisphere, arguments.positional(4), ".annot"),
                   annotation);
}

}  // namespace

Command mris_ca_label() {
  return {
      .name = "mris_ca_label",
      .about =
          "Divides a registered hemisphere into regions.\n\n"
          "ATLAS is the word default, for the Desikan-Killiany regions, or a result of mris_ca_train.",
      .syntax = {.positionals = "SUBJECT HEMISPHERE SPHERE ATLAS OUT",
                 .options = {option("-l", "LABEL", "The cortex: exactly these vertices get a region"),
                             option("-aseg", "VOLUME", "Without -l, vertices on the callosum or a ventricle get none"),
                             option("-orig", "NAME", "The surface whose sulci draw the borders (smoothwm)"),
                             option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"), no_effect("-seed", "N"),
                             refused("-long|-r", "there is no longitudinal labelling")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
