// Pictures of a density over two labelled axes.
#pragma once

#include <array>

#include "io/picture_file.h"

namespace gyrus::ports {

struct Axis {
  std::string label;
  double low = 0, high = 1;
};

struct Plot {
  /// Text is ASCII.
  std::string title;
  Axis across, up;
};

/// `counts` holds rows of `columns`, from the bottom. Brightness follows their square root.
Picture draw_counts(const Plot& plot, const std::vector<i32>& counts, int columns);

/// Points outside the axes are left out.
Picture draw_points(const Plot& plot, const std::vector<std::array<double, 2>>& points);

/// Of two pictures of one height.
Picture side_by_side(const Picture& left, const Picture& right);

}  // namespace gyrus::ports
