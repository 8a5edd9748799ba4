#pragma once

#include <optional>
#include <vector>

namespace gyrus {

/// What this program's CUDA back end was compiled with.
struct CudaBuild {
  /// 1000 * major + 10 * minor.
  int runtime = 0;
  /// The compute capabilities that it has machine code for, as 10 * major + minor, ascending.
  std::vector<int> architectures;
  /// Whether the last of them comes as PTX too, which the driver can compile for newer cards.
  bool has_ptx = false;
};

/// Nothing in a program without that back end.
std::optional<CudaBuild> cuda_build();

}  // namespace gyrus
