#include "base/text.h"
#include "pipeline/stage.h"

namespace gyrus {

using std::string_literals::operator""s;

Stages preprocessing_stages(const StageChoices& choices) {
  const std::string conform = choices.keep_resolution ? "--conform_min" : "--conform";
  const std::string strip_flags = (choices.preflood_percent ? format(" -h {}", *choices.preflood_percent) : "") +
                                  (choices.cut_dura ? " -cut-dura" : "");
  Stages stages{
      {"motioncor", "MotionCor", 1,
       "mri_convert <mri/rawavg.mgz >mri/orig.mgz --head " + conform + (choices.crop_to_256 ? " --cw256" : "")},
      {"findhead", "Find Head", Stage::on_demand,
       "mri_synthstrip -i <mri/orig.mgz --shares >mri/head.mgz --size >stats/head_size.txt"},
      {"nuintensitycor", "Nu Intensity Correction", 1,
       "mri_nu_correct.mni --i <mri/orig.mgz --o >mri/nu.mgz --head <mri/head.mgz --white-110"},
      {"talairach", "Talairach", 1,
       "mri_em_register -skull -head <mri/head.mgz -xfm >mri/transforms/talairach.auto.xfm -log "
       ">mri/talairach_with_skull.log <mri/nu.mgz "
       "default >mri/transforms/talairach_with_skull.lta"s +
           (choices.check_talairach ? "" : " -no-check")},
      {"talairach", "Talairach", 1, "cp <mri/transforms/talairach.auto.xfm >mri/transforms/talairach.xfm"},
      {"talairach", "Talairach", 1,
       "lta_convert --src <mri/orig.mgz --trg default --inxfm <mri/transforms/talairach.auto.xfm --outlta "
       ">mri/transforms/talairach.auto.xfm.lta --subject fsaverage --ltavox2vox"},
      {"talairach", "Talairach", 1,
       "lta_convert --src <mri/orig.mgz --trg default --inxfm <mri/transforms/talairach.xfm --outlta "
       ">mri/transforms/talairach.xfm.lta --subject fsaverage --ltavox2vox"},
      {"talairach", "Talairach", 1,
       "mri_nu_correct.mni --no-rescale --i <mri/orig.mgz --o >mri/orig_nu.mgz --head <mri/head.mgz"},
      {"normalization", "Intensity Normalization", 1,
       "mri_normalize -g 1" + choices.normalize_flags() + " <mri/nu.mgz >mri/T1.mgz"},
      {"skullstrip", "Skull Stripping", 1,
       "mri_watershed -T1 -head <mri/head.mgz" + strip_flags +
           " -brain_atlas default <mri/transforms/talairach_with_skull.lta <mri/T1.mgz >mri/brainmask.auto.mgz"},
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
