#include "cli/surface_inputs.h"
#include "io/subject_files.h"

namespace gyrus::commands {
namespace {

std::string subject_folder(const Arguments& arguments, const Context& context, const std::string& flag) {
  return context.subject_folder(arguments.has("--s") ? arguments.required("--s") : arguments.required(flag),
                                arguments.text("--sd"));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string hemisphere = checked_hemisphere(arguments.required("--hemi"));
  if (const std::string method = arguments.text("--mapmethod").value_or("nnf"); method != "nnf" && method != "nnfr") {
    throw Error("--mapmethod {}: not known; give nnf or nnfr", method);
  }
  const std::string source = subject_folder(arguments, context, "--srcsubject");
  const std::string target = subject_folder(arguments, context, "--trgsubject");
  const std::string sphere_name = arguments.text("--surfreg").value_or("sphere.reg");
  const Surface from = read_registered(context, source, hemisphere, sphere_name).sphere;
  const Surface to = read_registered(context, target, hemisphere, sphere_name).sphere;
  const std::string output = hemisphere_path(target + "/label", hemisphere, arguments.required("--tval"), ".annot");
  Annotation annotation = read_annotation_for(
      context.files, hemisphere_path(source + "/label", hemisphere, arguments.required("--sval-annot"), ".annot"),
      from.vertices.size());
  annotation.regions = gathered(annotation.regions, nearest_vertices(context.device(), from.vertices, to.vertices));
  write_annotation(context.files, output, annotation);
}

}  // namespace

Command mri_surf2surf() {
  return {
      .name = "mri_surf2surf",
      .about = "Carries an annotation from one subject to another, by their registered spheres.",
      .syntax = {.options =
                     {option("--srcsubject", "SUBJECT", "The source"), option("--trgsubject", "SUBJECT", "The target"),
                      option("--s", "SUBJECT", "Both"), option("--hemi", "lh|rh", "The hemisphere"),
                      option("--sval-annot", "FILE", "The annotation; a bare name is in the source's label folder"),
                      option("--tval|--o", "FILE", "The result; a bare name is in the target's label folder"),
                      option("--surfreg", "NAME", "The registered sphere (sphere.reg)"),
                      option("--mapmethod", "nnf|nnfr", "Either gives each vertex the region of its nearest source"),
                      option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                      refused("--sval|--sval-xyz|--sfmt|--tfmt|--fwhm|--fwhm-trg|--fwhm-src|--nsmooth-out|--nsmooth-in|"
                              "--cortex|--no-cortex|--jac|--prune|--noreshape",
                              "only annotations are carried over; use --sval-annot")}},
      .run = run};
}

}  // namespace gyrus::commands
