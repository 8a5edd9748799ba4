#include "pipeline/stage.h"

namespace gyrus {

Stages statistics_stages() { return {}; }

}  // namespace gyrus
