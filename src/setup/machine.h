#pragma once

#include "compute/cuda_build.h"
#include "setup/host_compilers.h"

namespace gyrus::setup {

/// All that was found on a machine, before any of it is judged.
struct Machine {
  FileTree tree;
  Driver driver;
  std::vector<Toolkit> toolkits;
  /// The chosen one, and whether the user asked for it by --cuda.
  std::optional<Toolkit> toolkit;
  bool toolkit_was_asked_for;
  std::vector<HostCompiler> host_compilers;
  std::optional<CudaBuild> twins = cuda_build();

  Machine(const std::optional<std::string>& root, const std::optional<std::string>& wanted_toolkit)
      : tree(root), driver(tree), toolkits(find_toolkits(tree)), toolkit_was_asked_for(wanted_toolkit.has_value()) {
    if (tree.is_this_machine()) driver.start();
    toolkit = choose_toolkit(tree, driver, toolkits, wanted_toolkit);
    host_compilers = find_host_compilers(tree, toolkit);
  }
};

}  // namespace gyrus::setup
