#include "pipeline/stage.h"

namespace gyrus {

Stages ribbon_stages() { return {}; }

}  // namespace gyrus
