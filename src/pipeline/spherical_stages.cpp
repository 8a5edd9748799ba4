#include "pipeline/stage.h"

namespace gyrus {

Stages spherical_stages() {
  return {
      {"smooth1", "Smooth1 ?h", 2, "mris_smooth -nw <surf/?h.orig.nofix >surf/?h.smoothwm.nofix"},
      {"inflate1", "Inflation1 ?h", 2, "mris_inflate -no-save-sulc <surf/?h.smoothwm.nofix >surf/?h.inflated.nofix"},
      {"qsphere", "QSphere ?h", 2, "mris_sphere -q <surf/?h.inflated.nofix >surf/?h.qsphere.nofix"},
      {"smooth2", "Smooth2 ?h", 2, "mris_smooth -n 3 -nw <surf/?h.white.preaparc >surf/?h.smoothwm"},
      {"inflate2", "Inflation2 ?h", 2, "mris_inflate <surf/?h.smoothwm >surf/?h.inflated", "", "surf/?h.sulc"},
      {"sphere", "Sphere ?h", 3, "mris_sphere <surf/?h.inflated >surf/?h.sphere", "surf/?h.smoothwm"},
  };
}

}  // namespace gyrus
