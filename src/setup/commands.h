// The commands that set up, check and explain a CUDA machine.
#pragma once

#include "cli/command.h"

namespace gyrus::setup {

Command doctor_command();
Command env_command();
Command verify_command();
Command new_command();

inline Option toolkit_option() {
  return option("--cuda", "VERSION|PATH",
                "The toolkit (the one on the PATH or in CUDA_HOME, else the newest that fits)");
}

}  // namespace gyrus::setup
