#include "pipeline/stage.h"

namespace gyrus {

using std::string_literals::operator""s;

Stages white_stages(const StageChoices& choices) {
  const std::string masked = choices.pial_edits ? "tmp/brain.finalsurfs.unedited.mgz" : "mri/brain.finalsurfs.mgz";
  Stages stages{
      {"normalization2", "Intensity Normalization2", 2,
       "mri_normalize -seed 1234" + choices.normalize_flags() +
           " -aseg <mri/aseg.presurf.mgz -mask <mri/brainmask.mgz <mri/norm.mgz "
           ">mri/brain.mgz"},
      {"maskbfs", "Mask BFS", 2, "mri_mask -T 5 <mri/brain.mgz <mri/brainmask.mgz >" + masked},
      {"segmentation", "WM Segmentation", 2, "AntsDenoiseImageFs -i <mri/brain.mgz -o >mri/antsdn.brain.mgz"},
      {"segmentation", "WM Segmentation", 2, "mri_segment -wsizemm 13 <mri/antsdn.brain.mgz >mri/wm.seg.mgz", "",
       "mri/segment.dat"},
      {"segmentation", "WM Segmentation", 2,
       "mri_edit_wm_with_aseg -keep-in"s + (choices.has_network_labels ? " -fine-seg" : "") +
           choices.control_points_flag() +
           " <mri/wm.seg.mgz <mri/brain.mgz <mri/aseg.presurf.mgz >mri/wm.asegedit.mgz"},
      {"segmentation", "WM Segmentation", 2,
       "mri_pretess -keep <mri/wm.asegedit.mgz wm <mri/norm.mgz >mri/wm.auto.mgz"},
      {"segmentation", "WM Segmentation", 2, "cp <mri/wm.auto.mgz >mri/wm.mgz"},
      {"fill", "Fill", 2,
       "mri_fill -a >scripts/ponscc.cut.log -segmentation <mri/aseg.presurf.mgz <mri/wm.mgz >mri/filled.auto.mgz"},
      {"fill", "Fill", 2, "cp <mri/filled.auto.mgz >mri/filled.mgz"},
      {"tessellate", "Tessellate ?h", 2,
       "mri_pretess <mri/filled.mgz {255|127} <mri/norm.mgz >tmp/filled-pretess{255|127}.mgz"},
      {"tessellate", "Tessellate ?h", 2,
       "mri_tessellate <tmp/filled-pretess{255|127}.mgz {255|127} >tmp/?h.tessellation"},
      {"tessellate", "Tessellate ?h", 2, "mris_extract_main_component <tmp/?h.tessellation >surf/?h.orig.nofix"},
      {"fix", "Fix Topology ?h", 2,
       "mris_fix_topology -orig orig.nofix -out orig.premesh -seg aseg.presurf -ga {subject} ?h",
       "surf/?h.orig.nofix mri/brain.mgz mri/wm.mgz mri/aseg.presurf.mgz",
       "surf/?h.orig.premesh surf/?h.defect_labels surf/?h.defect_borders surf/?h.defect_chull"},
      {"fix", "Fix Topology ?h", 2, "cp <surf/?h.orig.premesh >surf/?h.orig"},
      {"fix", "Fix Topology", 2, "defect2seg --s {subject}",
       "mri/orig.mgz surf/lh.orig.nofix surf/rh.orig.nofix surf/lh.defect_labels surf/rh.defect_labels",
       "mri/surface.defects.mgz surf/lh.defects.pointset surf/rh.defects.pointset"},
      {"autodetgwstats", "AutoDetGWStats ?h", 2,
       "mris_autodet_gwstats --o >surf/autodet.gw.stats.?h.dat --i <mri/brain.finalsurfs.mgz --wm <mri/wm.mgz --surf "
       "<surf/?h.orig.premesh"},
      {"white-preaparc", "WhitePreAparc ?h", 2,
       choices.place_surface() + "--i <surf/?h.orig --o >surf/?h.white.preaparc --white --nsmooth 3"},
      {"cortex-label", "CortexLabel ?h", 2,
       "mri_label2label --label-cortex <surf/?h.white.preaparc <mri/aseg.presurf.mgz 0 >label/?h.cortex.label"},
      {"cortex-label", "CortexLabel+HipAmyg ?h", 2,
       "mri_label2label --label-cortex <surf/?h.white.preaparc <mri/aseg.presurf.mgz 1 >label/?h.cortex+hipamyg.label"},
  };
  if (choices.pial_edits) {
    stages.insert(stages.begin() + 2, {"maskbfs", "Mask BFS", 2,
                                       "mri_mask -transfer 255 -keep_mask_deletion_edits <" + masked +
                                           " <mri/brain.finalsurfs.manedit.mgz >mri/brain.finalsurfs.mgz"});
  }
  return stages;
}

}  // namespace gyrus
