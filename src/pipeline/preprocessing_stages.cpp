#include "pipeline/stage.h"

namespace gyrus {

Stages preprocessing_stages(const StageChoices& choices) {
  const std::string conform = choices.crop_to_256 ? "--cw256" : "--conform";
  Stages stages{
      {"motioncor", "MotionCor", 1, "mri_convert <mri/rawavg.mgz >mri/orig.mgz " + conform},
      {"nuintensitycor", "Nu Intensity Correction", 1,
       "mri_nu_correct.mni --i <mri/orig.mgz --o >mri/nu.mgz --white-110"},
      {"talairach", "Talairach", 1,
       "mri_em_register -skull -xfm >mri/transforms/talairach.auto.xfm -log >mri/talairach_with_skull.log <mri/nu.mgz "
       "default >mri/transforms/talairach_with_skull.lta"},
      {"talairach", "Talairach", 1, "cp <mri/transforms/talairach.auto.xfm >mri/transforms/talairach.xfm"},
      {"talairach", "Talairach", 1,
       "cp <mri/transforms/talairach_with_skull.lta >mri/transforms/talairach.auto.xfm.lta"},
      {"talairach", "Talairach", 1, "cp <mri/transforms/talairach.auto.xfm.lta >mri/transforms/talairach.xfm.lta"},
      {"talairach", "Talairach", 1, "mri_nu_correct.mni --no-rescale --i <mri/orig.mgz --o >mri/orig_nu.mgz"},
      {"normalization", "Intensity Normalization", 1, "mri_normalize -g 1 -mprage <mri/nu.mgz >mri/T1.mgz"},
      {"skullstrip", "Skull Stripping", 1,
       "mri_watershed -T1 -brain_atlas default <mri/transforms/talairach_with_skull.lta <mri/T1.mgz "
       ">mri/brainmask.auto.mgz"},
      {"skullstrip", "Skull Stripping", 1, "cp <mri/brainmask.auto.mgz >mri/brainmask.mgz"},
  };
  if (!choices.atlas_only) {
    stages.push_back({"netlabel", "Network Labels", 2,
                      "mri_net_label <mri/nu.mgz <mri/transforms/talairach.xfm >mri/aseg.network.mgz --confidence "
                      ">mri/aseg.network.confidence.mgz"});
  }
  return stages;
}

}  // namespace gyrus
