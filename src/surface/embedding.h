// The fold-free layout of a sphere or a disc, which mris_sphere and mris_flatten share.
#pragma once

#include "compute/device.h"
#include "surface/closed_surface.h"
#include "surface/mesh_hierarchy.h"

namespace gyrus {

struct EmbeddingTask {
  std::span<const Int3> faces;
  /// The surface whose distances are to be kept.
  std::span<const Vec3> metric;
  /// A smooth shape of the same mesh, such as the inflated surface. It only starts the coarse levels.
  std::span<const Vec3> guide;
  /// For a disc, the cap that stands for its outside; the map is then flat.
  int outside = outside_vertex;
  /// The weight of the triangles' shapes against the distances.
  float elasticity = 0;
  /// Misfits count by their square up to this share of the reach, and by their size beyond.
  float softness = 0;
  /// Multiplies the number of sweeps at each level.
  float effort = 1;
};

struct Embedding {
  /// In the plane z = 0, or on the sphere about the origin that has the metric surface's area.
  std::vector<Vec3> points;
  /// 100 Σ|s d - d0| / Σ d0 over the sampled pairs.
  double distance_error_percent = 0;
};

/// Builds the map coarse to fine with moves that cannot fold a triangle, and fits it to distances of up to 10 mm along
/// the metric surface. Vertices that `closed` leaves out are put between their neighbours, where they may fold.
Embedding embed(Device& device, ClosedSurface closed, const EmbeddingTask& task);

}  // namespace gyrus
