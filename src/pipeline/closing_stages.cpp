#include "pipeline/stage.h"

namespace gyrus {

Stages closing_stages() {
  return {
      {"qc", "Quality Checks", Stage::closing, "recon_qc {subject}", "", "stats/qc.json",
       "mri/rawavg.mgz mri/nu.mgz mri/transforms/talairach.xfm mri/brainmask.mgz mri/norm.mgz mri/aseg.presurf.mgz "
       "surf/lh.orig.nofix surf/rh.orig.nofix surf/lh.thickness surf/rh.thickness surf/lh.volume surf/rh.volume "
       "stats/head_size.txt mri/aseg.mgz mri/head.mgz mri/transforms/talairach_with_skull.lta mri/aseg.network.mgz "
       "mri/aseg.atlas.mgz "
       "surf/lh.white surf/rh.white surf/lh.pial surf/rh.pial label/lh.aparc.annot label/rh.aparc.annot"},
  };
}

}  // namespace gyrus
