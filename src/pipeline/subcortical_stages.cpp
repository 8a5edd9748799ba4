#include "pipeline/stage.h"

namespace gyrus {

Stages subcortical_stages(const StageChoices& /*choices*/) { return {}; }

}  // namespace gyrus
