#include "cli/glm_folder.h"
#include "cli/simulation.h"
#include "io/csd_file.h"
#include "io/matrix_file.h"
#include "io/path.h"
#include "stats/smoothing.h"

namespace gyrus::commands {
namespace {

void only_simulate(const Arguments& arguments, const Context& context, const Study& study, const Model& model) {
  if (arguments.has("--table")) throw Error("a table has no clusters to simulate; give --fdr to correct its tests");
  SimulationRequest request{arguments.required("--sim"), *arguments.integer("--sim", 1),
                            checked_threshold(arguments, "--sim", 2),
                            tail_named(arguments.text("--sim-sign").value_or("abs")), arguments.required("--sim", 3)};
  if (request.type != "perm" && !arguments.has("--fwhm"))
    throw Error("this simulation needs --fwhm, such as that of fwhm.dat");
  request.noise_fwhm = request.data_fwhm = arguments.number_in("--fwhm", 0, 0, most_fwhm);
  if (arguments.has("--allowdiag")) request.touching = Touching::by_corners;
  const SearchSpace space = study.anatomy.space(context.device(), study.mask, request.touching);
  Simulator simulator(arguments, context, request, study, space, model);
  if (request.type == "mc-z") warn_of_gaussian_null(context);
  make_folders(folder_of(request.base));
  for (const Contrast& contrast : model.contrasts)
    simulator.run(contrast, format("{}-{}.csd", request.base, contrast.name));
  if (const auto path = arguments.text("--sim-done")) context.files.write(*path, "");
}

/// The rows are matched by order, as in FreeSurfer, so the same names in another order are a mistake.
void compare_subjects(const Study& study, const GroupDescriptor& group) {
  for (size_t row = 0; row < study.subjects.size(); ++row) {
    const auto& listed = group.subjects[row];
    if (listed.name != study.subjects[row] && std::ranges::count(study.subjects, listed.name) > 0) {
      throw Error("line {} of the descriptor has {} where the table has {}; put the subjects of both in one order",
                  listed.line, listed.name, study.subjects[row]);
    }
  }
}

void run(const Arguments& arguments, const Context& context) {
  if (const auto path = arguments.text("--xonly")) {
    context.files.write(*path, encode_text_matrix(read_model(arguments, context, 0).model.design));
    return;
  }
  if (!arguments.has("--sim")) {
    arguments.required("--glmdir");
    for (const char* name : {"--tfce", "--cluster-mass", "--freedman-lane", "--perm-blocks", "--perm-exact"}) {
      if (arguments.has(name)) throw Error("{} belongs to a simulation; give it to mri_glmfit-sim", name);
    }
  }
  Study study(arguments, context);
  const NamedModel named = read_model(arguments, context, study.y.frames);
  if (named.group) compare_subjects(study, *named.group);
  if (named.model.contrasts.empty() && !arguments.has("--no-contrasts-ok"))
    throw Error("there is no contrast; give --C or --no-contrasts-ok");
  study.choose_mask(!arguments.has("--sim"));
  if (arguments.has("--sim")) {
    only_simulate(arguments, context, study, named.model);
  } else {
    fit_into_folder(arguments, context, study, named);
  }
  context.files.flush();
  context.print("mri_glmfit done");
}

}  // namespace

Command mri_glmfit() {
  return {.name = "mri_glmfit",
          .about =
              "Fits a general linear model at every vertex, voxel or column, and tests its contrasts.\n\n"
              "For example: mri_glmfit --y lh.thickness.mgh --fsgd study.fsgd --C age.mtx --surf fsaverage lh --glmdir "
              "lh.age",
          .syntax = glmfit_syntax(),
          .run = run};
}

}  // namespace gyrus::commands
