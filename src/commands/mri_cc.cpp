#include "cli/command.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/corpus_callosum.h"
#include "volume/aseg_labels.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string mri = context.subject_folder(arguments.positional(0), arguments.text("-sdir")) + "/mri/";
  const std::string aseg_path = mri + arguments.text("-aseg").value_or("aseg.mgz");
  const double half_width = arguments.integer_in("-t", 2, 0, 20) + 0.5;
  const Volume input = read_volume(context.files, aseg_path);
  const Volume norm =
      read_volume_on_grid(context.files, mri + arguments.text("-norm").value_or("norm.mgz"), input.geometry, aseg_path);

  const Image<i32> labels = to_image<i32>(context.device(), input);
  if (measure_mask(threshold(labels, aseg::first_callosum, aseg::last_callosum)).voxels > 0)
    throw Error("{}: it has a corpus callosum already; give mri_ca_label's result with -aseg", aseg_path);
  const CorpusCallosum found = about(
      aseg_path, [&] { return label_corpus_callosum(labels, to_image<float>(context.device(), norm), half_width); });
  Volume output = to_volume(found.labels, input);
  output.colours = input.colours;
  write_volume(context.files, mri + arguments.text("-o").value_or("aseg_with_cc.mgz"), output);
  if (const auto path = arguments.text("-lta"))
    write_transform(context.files, *path, {found.to_upright, input.geometry, Geometry{}, aseg_path, {}, {}, true});
  context.print("Midsagittal area of the corpus callosum: {:.0f} mm^2", found.area_mm2);
}

}  // namespace

Command mri_cc() {
  return {.name = "mri_cc",
          .about =
              "Adds the five parts of the corpus callosum, labels 251 to 255, to a subject's aseg.\n\n"
              "Volumes are named relative to the subject's mri folder.",
          .syntax = {.positionals = "SUBJECT",
                     .options = {option("-aseg", "FILE", "The labels (aseg.mgz)"),
                                 option("-norm", "FILE", "The scan (norm.mgz)"),
                                 option("-o", "FILE", "The result (aseg_with_cc.mgz)"),
                                 option("-lta", "FILE", "Write the transform that sets the midplane upright"),
                                 option("-t", "MM", "The reach to each side of the central millimetre (2)"),
                                 option("-sdir", "FOLDER", "The subjects' folder (SUBJECTS_DIR)"),
                                 refused("-f", "the fornix is not labelled"),
                                 refused("-s", "the callosum always has five parts"),
                                 refused("-force", "give an aseg without a corpus callosum")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
