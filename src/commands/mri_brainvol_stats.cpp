#include "cli/brain_measures.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subject_folder(arguments.positional(0));
  // FreeSurfer reads this file by position.
  context.files.write(folder + "/stats/brainvol.stats",
                      BrainMeasures(context, folder)
                          .lines("BrainSeg BrainSegNotVent SupraTentorial SupraTentorialNotVent SubCortGray lhCortex "
                                 "rhCortex Cortex TotalGray "
                                 "lhCerebralWhiteMatter rhCerebralWhiteMatter CerebralWhiteMatter Mask "
                                 "SupraTentorialNotVentVox BrainSegNotVentSurf VentricleChoroidVol"));
}

}  // namespace

Command mri_brainvol_stats() {
  return {.name = "mri_brainvol_stats",
          .about = "Writes a subject's whole-brain volumes to stats/brainvol.stats.",
          .syntax = {.positionals = "SUBJECT"},
          .run = run};
}

}  // namespace gyrus::commands
