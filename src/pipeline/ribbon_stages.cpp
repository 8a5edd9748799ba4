#include "base/text.h"
#include "pipeline/stage.h"

namespace gyrus {

Stages ribbon_stages() {
  const std::string surfaces =
      " --lh-cortex-mask <label/lh.cortex.label --lh-white <surf/lh.white --lh-pial <surf/lh.pial"
      " --rh-cortex-mask <label/rh.cortex.label --rh-white <surf/rh.white --rh-pial <surf/rh.pial";
  std::string curvature_maps;
  for (const char* name : {"K", "H", "K1", "K2", "S", "C", "BE", "FI"})
    curvature_maps += format(" surf/?h.smoothwm.{}.crv", name);
  return {
      {"curvstats", "Curvature Stats ?h", 3,
       "mris_curvature_stats -m --writeCurvatureFiles -G -o >stats/?h.curv.stats -F smoothwm {subject} ?h curv sulc",
       "surf/?h.smoothwm surf/?h.curv surf/?h.sulc", curvature_maps},
      {"cortribbon", "Cortical ribbon mask", 3,
       "mris_volmask --aseg_name aseg.presurf --label_left_white 2 --label_left_ribbon 3 --label_right_white 41 "
       "--label_right_ribbon 42 --save_ribbon {subject}",
       "mri/aseg.presurf.mgz surf/lh.white surf/lh.pial surf/rh.white surf/rh.pial",
       "mri/ribbon.mgz mri/lh.ribbon.mgz mri/rh.ribbon.mgz"},
      {"hyporelabel", "Relabel Hypointensities", 3,
       "mri_relabel_hypointensities <mri/aseg.presurf.mgz <surf >mri/aseg.presurf.hypos.mgz",
       "surf/lh.white surf/rh.white"},
      {"apas2aseg", "APas-to-ASeg", 3,
       "mri_surf2volseg --o >mri/aseg.mgz --i <mri/aseg.presurf.hypos.mgz --fix-presurf-with-ribbon <mri/ribbon.mgz" +
           surfaces},
      {"aparc2aseg", "AParc-to-ASeg aparc", 3,
       "mri_surf2volseg --o >mri/aparc+aseg.mgz --label-cortex --i <mri/aseg.mgz --lh-annot <label/lh.aparc.annot 1000 "
       "--rh-annot <label/rh.aparc.annot 2000" +
           surfaces},
      {"wmparc", "WMParc", 3,
       "mri_surf2volseg --o >mri/wmparc.mgz --label-wm --i <mri/aparc+aseg.mgz --lh-annot <label/lh.aparc.annot 3000 "
       "--rh-annot <label/rh.aparc.annot 4000" +
           surfaces},
  };
}

}  // namespace gyrus
