#include "pipeline/stage.h"

namespace gyrus {

Stages preprocessing_stages() { return {}; }

}  // namespace gyrus
