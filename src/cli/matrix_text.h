#pragma once

#include "base/text.h"
#include "compute/math.h"

namespace gyrus {

/// Four lines, with no line end after the last.
inline std::string matrix_text(const Affined& matrix, const std::string& indent, int width, int decimals) {
  std::vector<std::string> lines(4, indent);
  for (int k = 0; k < 16; ++k) {
    const double value = k < 12 ? matrix.column(k % 4)[k / 4] : (k == 15 ? 1 : 0);
    lines[k / 4] += format("{:{}.{}f} ", value + 0.0, width, decimals);
  }
  return join(lines, "\n");
}

}  // namespace gyrus
