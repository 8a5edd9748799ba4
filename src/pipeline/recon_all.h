#pragma once

#include "cli/command.h"

namespace gyrus {

Command recon_all_command();

}  // namespace gyrus
