#include "pipeline/stage.h"

namespace gyrus {

Stages pial_stages() { return {}; }

}  // namespace gyrus
