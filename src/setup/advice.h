// Fixes that several findings share, worded for the machine's system and the user's shell.
#pragma once

#include "setup/machine.h"

namespace gyrus::setup {

/// To install a driver, of at least this version if it is known.
std::string driver_advice(const Machine& machine, const Version& at_least = {});
/// The command that makes this the toolkit in use.
std::string switch_command(const Machine& machine, const Toolkit& toolkit);
/// To switch to a toolkit that suits the driver and the cards, or else to install one.
std::string toolkit_advice(const Machine& machine);
/// The command that sets a variable in the user's shell.
std::string set_command(const std::string& name, const std::string& value);
/// "driver 550.90.07", or what else is known of it.
std::string driver_name(const Driver& driver);

}  // namespace gyrus::setup
