#include "pipeline/stage.h"

namespace gyrus {

Stages spherical_stages() {
  return {
      {"smooth1", "Smooth1 ?h", 2, "mris_smooth -nw <surf/?h.orig.nofix >surf/?h.smoothwm.nofix"},
      {"inflate1", "Inflation1 ?h", 2, "mris_inflate -no-save-sulc <surf/?h.smoothwm.nofix >surf/?h.inflated.nofix"},
      {"qsphere", "QSphere ?h", 2, "mris_sphere -q <surf/?h.inflated.nofix >surf/?h.qsphere.nofix"},
      {"smooth2", "Smooth2 ?h", 2, "mris_smooth -n 3 -nw <surf/?h.white.preaparc >surf/?h.smoothwm"},
      {"inflate2", "Inflation2 ?h", 2, "mris_inflate <surf/?h.smoothwm >surf/?h.inflated", "", "surf/?h.sulc"},
      {"curvHK", "Curv .H and .K ?h", 2, "mris_curvature -w <surf/?h.white.preaparc", "",
       "surf/?h.white.preaparc.H surf/?h.white.preaparc.K"},
      {"curvHK", "Curv .H and .K ?h", 2, "cp <surf/?h.white.preaparc.H >surf/?h.white.H"},
      {"curvHK", "Curv .H and .K ?h", 2, "cp <surf/?h.white.preaparc.K >surf/?h.white.K"},
      {"curvHK", "Curv .H and .K ?h", 2, "mris_curvature -thresh .999 -n -a 5 -w -distances 10 10 <surf/?h.inflated",
       "", "surf/?h.inflated.H surf/?h.inflated.K"},
      {"sphere", "Sphere ?h", 3, "mris_sphere <surf/?h.inflated >surf/?h.sphere", "surf/?h.smoothwm"},
      {"surfreg", "Surf Reg ?h", 3,
       "mris_register -curv -cortex <label/?h.cortex.label <surf/?h.sphere default >surf/?h.sphere.reg",
       "surf/?h.smoothwm surf/?h.sulc"},
      {"jacobian_white", "Jacobian white ?h", 3,
       "mris_jacobian <surf/?h.white.preaparc <surf/?h.sphere.reg >surf/?h.jacobian_white"},
      {"avgcurv", "AvgCurv ?h", 3, "mrisp_paint -a 5 default#6 <surf/?h.sphere.reg >surf/?h.avg_curv"},
      {"cortparc", "Cortical Parc ?h", 3,
       "mris_ca_label -l <label/?h.cortex.label {subject} ?h <surf/?h.sphere.reg default >label/?h.aparc.annot",
       "surf/?h.smoothwm"},
  };
}

}  // namespace gyrus
