#include "pipeline/stage.h"

namespace gyrus {

Stages subcortical_stages(const StageChoices& choices) {
  const std::string fusion =
      choices.atlas_only ? ""
                         : "-unfused >mri/aseg.atlas.mgz -fuse <mri/aseg.network.mgz <mri/aseg.network.confidence.mgz ";
  const std::string ventricles = choices.big_ventricles ? "-bigventricles " : "";
  return {
      {"gcareg", "EM Registration", 2,
       "mri_em_register -uns 3 -mask <mri/brainmask.mgz -log >mri/talairach.log <mri/nu.mgz default "
       ">mri/transforms/talairach.lta"},
      {"canorm", "CA Normalize", 2,
       "mri_ca_normalize -c >mri/ctrl_pts.mgz -mask <mri/brainmask.mgz <mri/nu.mgz default "
       "<mri/transforms/talairach.lta >mri/norm.mgz"},
      {"careg", "CA Reg", 2,
       "mri_ca_register " + ventricles +
           "-align-after -label_intensities >mri/talairach.label_intensities.txt -T "
           "<mri/transforms/talairach.lta <mri/norm.mgz default >mri/transforms/talairach.m3z"},
      {"calabel", "SubCort Seg", 2,
       "mri_ca_label -prior 0.5 -align -label_intensities >mri/aseg.auto_noCCseg.label_intensities.txt " + ventricles +
           fusion + "<mri/norm.mgz <mri/transforms/talairach.m3z default >mri/aseg.auto_noCCseg.mgz"},
      {"calabel", "CC Seg", 2,
       "mri_cc -aseg aseg.auto_noCCseg.mgz -o aseg.auto.mgz -lta >mri/transforms/cc_up.lta {subject}",
       "mri/aseg.auto_noCCseg.mgz mri/norm.mgz", "mri/aseg.auto.mgz"},
      {"asegmerge", "Merge ASeg", 2, "cp <mri/aseg.auto.mgz >mri/aseg.presurf.mgz"},
  };
}

}  // namespace gyrus
