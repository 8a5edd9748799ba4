#include "pipeline/stage.h"

namespace gyrus {

Stages preprocessing_stages(const StageChoices& choices) {
  const std::string conform = choices.crop_to_256 ? "--cw256" : "--conform";
  return {
      {"motioncor", "MotionCor", 1, "mri_convert <mri/rawavg.mgz >mri/orig.mgz " + conform},
      {"nuintensitycor", "Nu Intensity Correction", 1, "mri_nu_correct.mni --i <mri/orig.mgz --o >mri/nu.mgz --white-110"},
      {"normalization", "Intensity Normalization", 1, "mri_normalize -g 1 -mprage <mri/nu.mgz >mri/T1.mgz"},
  };
}

}  // namespace gyrus
