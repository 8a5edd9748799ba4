#include "pipeline/stage.h"

namespace gyrus {

using std::string_literals::operator""s;

Stages statistics_stages(const StageChoices& choices) {
  const std::string head_size = choices.has_head_size ? " stats/head_size.txt" : "";
  const std::string measured =
      "mri/aseg.mgz mri/ribbon.mgz mri/brainmask.mgz surf/lh.white surf/rh.white surf/lh.pial surf/rh.pial";
  const std::string table =
      " --pv <mri/norm.mgz --in <mri/norm.mgz --in-intensity-name norm --in-intensity-units MR --excludeid 0 "
      "--brainmask <mri/brainmask.mgz --subject {subject} --surf-wm-vol --etiv"s +
      (choices.has_head_size ? " --stiv <stats/head_size.txt" : "");
  const std::string regional = "mris_anatomical_stats -th3 -b -cortex <label/?h.cortex.label -a <label/?h.aparc.annot ";
  const std::string regional_inputs =
      "surf/?h.white surf/?h.pial surf/?h.thickness stats/brainvol.stats mri/transforms/talairach.xfm" + head_size;
  return {
      {"segstats", "Brain Volume Stats", 3, "mri_brainvol_stats {subject}", measured, "stats/brainvol.stats"},
      {"wmparc", "WMParc Stats", 3,
       "mri_segstats --seg <mri/wmparc.mgz --sum >stats/wmparc.stats --ctab @colours/wmparc.txt" + table,
       measured + " mri/transforms/talairach.xfm"},
      {"parcstats", "Parcellation Stats ?h", 3,
       regional + "-f >stats/?h.aparc.stats -c >label/aparc.annot.ctab {subject} ?h white", regional_inputs},
      {"parcstats", "Parcellation Stats ?h", 3, regional + "-f >stats/?h.aparc.pial.stats {subject} ?h pial",
       regional_inputs},
      {"segstats", "ASeg Stats", 3,
       "mri_segstats --seg <mri/aseg.mgz --sum >stats/aseg.stats --ctab @colours/aseg.txt --empty --excl-ctxgmwm "
       "--brain-vol-from-seg --supratent --subcortgray --surf-ctx-vol --totalgray --euler" +
           table,
       measured + " mri/transforms/talairach.xfm surf/lh.orig.nofix surf/rh.orig.nofix"},
  };
}

}  // namespace gyrus
