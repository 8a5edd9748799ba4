#include "pipeline/stage.h"

namespace gyrus {

Stages spherical_stages() { return {}; }

}  // namespace gyrus
