#include "pipeline/stage.h"

namespace gyrus {

Stages white_stages() { return {}; }

}  // namespace gyrus
