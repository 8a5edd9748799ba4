#pragma once

#include "cli/command.h"

namespace gyrus {

Command bids_command();
Command cohort_command();

}  // namespace gyrus
