// The C++ compiler that nvcc hands the host's code to.
#pragma once

#include "setup/toolkits.h"

namespace gyrus::setup {

struct HostCompiler {
  /// "GCC", "Clang" or "MSVC".
  std::string family;
  std::string path;
  /// MSVC's is that of its toolset, such as 14.38.
  Version version;
};

/// The versions that a toolkit accepts. An unknown end sets no limit.
struct HostLimits {
  Version oldest, newest;

  bool accept(const HostCompiler& compiler) const;
};

/// From the toolkit's own host_config.h, or else the table of releases.
HostLimits host_limits(const FileTree& tree, const Toolkit& toolkit);

/// The one that nvcc would use comes first. Empty if there is none to use.
std::vector<HostCompiler> find_host_compilers(const FileTree& tree, const std::optional<Toolkit>& toolkit);

/// The flags that nvcc takes from its variables.
std::string standing_nvcc_flags();

}  // namespace gyrus::setup
