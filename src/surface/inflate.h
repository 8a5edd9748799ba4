#pragma once

#include "mesh/mesh.h"

namespace gyrus {

struct InflationSettings {
  int steps_per_level = 10;
  /// Smoothing steps for the distance force at the first level. Each level halves them, down to none.
  int first_averages = 16;
  float distance_weight = 0.1F;
  int distance_rings = 2;
  /// Inflation ends once the root mean square sine of the neighbours' elevation is below this.
  float target_flatness = 0.015F;
  bool keep_area = true;
  bool centre_sulc = true;
};

struct Inflation {
  /// With the centre of their bounding box at the origin.
  Buffer<Vec3> points;
  /// Each vertex's summed movement along its normal, in mm: positive in sulci.
  std::vector<float> sulc;
  float flatness = 0;
};

/// Springs smooth the surface while a second force keeps nearby distances (Fischl, Sereno and Dale 1999).
Inflation inflate(const Mesh& mesh, const Buffer<Vec3>& surface, const InflationSettings& settings);

}  // namespace gyrus
