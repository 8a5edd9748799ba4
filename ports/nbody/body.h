#pragma once

#include <vector>

#include "compute/math.h"

namespace gyrus::nbody {

/// So many still fit a table that can be read back.
inline constexpr int most_bodies = 1'500'000;

struct Body {
  double mass = 0;
  Vec3d position, velocity;
  /// Of the file that it came from, for messages.
  int line = 0;
};

enum class Precision : u8 { single = 32, twofold = 64 };

}  // namespace gyrus::nbody
