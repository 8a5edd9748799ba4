// Surfaces and what lies on them, on the host, as files hold them.
#pragma once

#include <optional>

#include "volume/colour_table.h"
#include "volume/geometry.h"

namespace gyrus {

struct Surface {
  /// In surface RAS, unless `in_scanner_space`.
  std::vector<Vec3> vertices;
  /// Counter-clockwise, seen from outside.
  std::vector<Int3> faces;
  /// Of the volume that the surface was made from.
  std::optional<Geometry> geometry;
  std::string volume_file;
  bool in_scanner_space = false;
  /// The mean total area of the group, for an average subject; otherwise 0.
  float group_area = 0;
};

struct LabelPoint {
  /// -1 in a label of a volume.
  int vertex = -1;
  Vec3 position;
  float value = 0;
};

struct Label {
  std::string subject;
  std::string space = "TkReg";
  std::vector<LabelPoint> points;
};

struct Annotation {
  /// For each vertex, the id of its entry in the table, or -1.
  std::vector<i32> regions;
  ColourTable table;
};

struct PatchPoint {
  int vertex = 0;
  bool on_border = false;
  Vec3 position;
};

using Patch = std::vector<PatchPoint>;

}  // namespace gyrus
