#include "pipeline/stage.h"

namespace gyrus {

Stages subcortical_stages() { return {}; }

}  // namespace gyrus
