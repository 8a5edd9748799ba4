#include "cli/surface_inputs.h"
#include "io/subject_files.h"
#include "surface/morphometry.h"
#include "surface/sphere.h"
#include "surface/sphere_registration.h"

namespace gyrus::commands {
namespace {

SphereRegistrationSettings settings_from(const Arguments& arguments) {
  constexpr double usual_distance_weight = 5;
  const bool curv = arguments.position("-nocurv") <= arguments.position("-curv");
  if (!curv && arguments.has("-nosulc")) throw Error("-nocurv and -nosulc leave nothing to match; drop one of them");
  return {.most_degrees =
              arguments.has("-norot") ? 0 : static_cast<float>(arguments.number_in("-max_degrees", 180, 0, 360)),
          .sulc_weight = arguments.has("-nosulc") ? 0.F : 1.F,
          .curv_weight = curv ? 1.F : 0.F,
          .stiffness = static_cast<float>(arguments.number_in("-dist", usual_distance_weight, 0.01, 1e4) /
                                          usual_distance_weight / arguments.number_in("-corr", 1, 1e-3, 100))};
}

FoldingMaps read_target(const Arguments& arguments, const Context& context) {
  const std::string& word = arguments.positional(1);
  if (!arguments.has("-1"))
    return read_folding_atlas(context, spherical_atlas_path(word, hemisphere_of(arguments.positional(0)), "folding"));
  const Surface other = read_sphere(context, word);
  return sample_folding(context.device(), other.vertices, read_folding(context, word, other));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input = arguments.positional(0);
  const SphereRegistrationSettings settings = settings_from(arguments);
  Surface sphere = read_sphere(context, input);
  const FoldingMaps target = read_target(arguments, context);
  FoldingMaps own = read_folding(context, input, sphere);
  if (const auto path = arguments.text("-cortex")) own.cortex = read_label_as_map(context, *path, own.sulc.size());
  SphereRegistration result = register_sphere(context.device(), sphere, own, target, settings);
  sphere.vertices = std::move(result.points);
  write_surface(context.files, path_beside_surface(arguments.positional(2), input), sphere);
  context.print("turned by {:.1f} degrees; sulc correlates at {:.3f}, and after warping at {:.3f}\n{} folded faces",
                result.degrees, result.rigid_correlation, result.final_correlation,
                folded_on_sphere(sphere.faces, sphere.vertices).size());
  if (const auto name = arguments.text("-jacobian")) {
    const auto white = read_vertices_of_same_mesh(context.files, path_beside_surface("smoothwm", input), sphere);
    write_vertex_values(context.files, path_beside_surface(*name, input),
                        area_ratios(Mesh(context.device(), sphere), white, sphere.vertices), sphere.faces.size());
  }
}

}  // namespace

Command mris_register() {
  return {
      .name = "mris_register",
      .about =
          "Warps a sphere, without folding it, until its sulci match an atlas's.\n\n"
          "ATLAS is the word default, which gives fsaverage's frame, or a result of mris_make_template. "
          "smoothwm and sulc are read from beside the sphere.",
      .syntax = {.positionals = "SPHERE ATLAS OUT",
                 .options = {flag("-curv", "Match curvature as well as sulc (the default)"),
                             flag("-nocurv", "Match sulc alone"), flag("-nosulc", "Match curvature alone"),
                             option("-cortex", "LABEL", "Also match the outline of this cortex.label"),
                             flag("-norot", "Do not search for a rotation first"),
                             option("-max_degrees", "DEGREES", "The largest rotation (180)"),
                             flag("-1", "ATLAS is another subject's sphere"),
                             option("-dist", "WEIGHT", "Of distortion (5)"),
                             option("-corr", "WEIGHT", "Of the match (1)"),
                             option("-jacobian", "NAME", "Write each vertex's change of area"),
                             no_effect("-parea", "X"), no_effect("-remove_negative", "0|1"), no_effect("-seed", "N"),
                             refused("-inflated", "the rotation is found from sulc; leave the flag out")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands
