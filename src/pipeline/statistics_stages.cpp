#include "pipeline/stage.h"

namespace gyrus {

Stages statistics_stages() {
  const std::string measured = "mri/aseg.mgz mri/ribbon.mgz mri/brainmask.mgz surf/lh.white surf/rh.white surf/lh.pial surf/rh.pial";
  const std::string table =
      " --pv <mri/norm.mgz --in <mri/norm.mgz --in-intensity-name norm --in-intensity-units MR --excludeid 0 --brainmask <mri/brainmask.mgz --subject {subject} --surf-wm-vol --etiv";
  return {
      {"segstats", "Brain Volume Stats", 3, "mri_brainvol_stats {subject}", measured, "stats/brainvol.stats"},
      {"segstats", "ASeg Stats", 3,
       "mri_segstats --seg <mri/aseg.mgz --sum >stats/aseg.stats --ctab @colours/aseg.txt --empty --excl-ctxgmwm --brain-vol-from-seg --supratent --subcortgray --surf-ctx-vol --totalgray --euler" + table,
       measured + " mri/transforms/talairach.xfm surf/lh.orig.nofix surf/rh.orig.nofix"},
  };
}

}  // namespace gyrus
