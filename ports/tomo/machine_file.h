// A machine's parameters as text: lines of `name = value`, or the header of one of TOMO's own input files.
#pragma once

#include <string>

#include "tomo/machine.h"

namespace gyrus::tomo {

/// `overrides` are NAME=VALUE. Every value is checked against its range.
MachineParameters decode_machine(std::string_view text, const std::vector<std::string>& overrides = {});

/// One line for each name, for --help.
std::string describe_parameters();

}  // namespace gyrus::tomo
