#include "pipeline/stage.h"

namespace gyrus {

Stages pial_stages(const StageChoices& choices) {
  const std::string place = choices.place_surface();
  return {
      {"white", "WhiteSurfs ?h", 3,
       place + "--i <surf/?h.white.preaparc --o >surf/?h.white --white --rip-label <label/?h.cortex.label --rip-surf "
               "<surf/?h.white.preaparc"},
      {"pial", "T1PialSurf ?h", 3,
       place + "--i <surf/?h.white --o >surf/?h.pial.T1 --pial --rip-label <label/?h.cortex+hipamyg.label"},
      {"pial", "T1PialSurf ?h", 3, "cp <surf/?h.pial.T1 >surf/?h.pial"},
      {"pial", "white curv ?h", 3, "mris_place_surface --curv-map <surf/?h.white 2 10 >surf/?h.curv"},
      {"pial", "white area ?h", 3, "mris_place_surface --area-map <surf/?h.white >surf/?h.area"},
      {"pial", "pial curv ?h", 3, "mris_place_surface --curv-map <surf/?h.pial 2 10 >surf/?h.curv.pial"},
      {"pial", "pial area ?h", 3, "mris_place_surface --area-map <surf/?h.pial >surf/?h.area.pial"},
      {"pial", "thickness ?h", 3,
       "mris_place_surface --thickness <surf/?h.white <surf/?h.pial 20 5 >surf/?h.thickness"},
      {"pial", "area and vertex vol ?h", 3, "vertexvol --s {subject} --?h --th3", "surf/?h.white surf/?h.pial",
       "surf/?h.area.mid surf/?h.volume"},
      {"pctsurfcon", "WM/GM Contrast ?h", 3, "pctsurfcon --s {subject} --?h-only --nolog",
       "mri/rawavg.mgz surf/?h.white surf/?h.thickness label/?h.aparc.annot",
       "surf/?h.w-g.pct.mgh stats/?h.w-g.pct.stats"},
  };
}

}  // namespace gyrus
