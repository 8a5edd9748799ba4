// Maps of cortical folding on the vertices of one icosphere, where hemispheres can be compared and averaged.
#pragma once

#include "mesh/icosphere.h"
#include "mesh/mesh.h"

namespace gyrus {

/// Its 40,962 vertices lie 1.9 mm apart on the standard sphere.
inline constexpr int atlas_order = 6;
inline constexpr int atlas_vertex_count = icosphere_vertex_count(atlas_order);

/// The number of smoothing steps on the atlas's mesh that blur by this standard deviation.
inline int atlas_smoothing_steps(float blur_mm) {
  constexpr float variance_per_step = 1.55F;
  return round_to_int(blur_mm * blur_mm / variance_per_step);
}

struct FoldingMaps {
  std::vector<float> sulc, curv;
  /// Where each vertex lies in the brain, in any frame, and 1 for cortex or 0 for the medial wall. Folds repeat, so
  /// alone they let a registration slip by one. Either may be empty.
  std::vector<Vec3> places;
  std::vector<float> cortex;
};

/// The points' directions from the origin, on the standard sphere. Throws unless they lie on some sphere about it.
std::vector<Vec3> on_standard_sphere(std::span<const Vec3> points);

/// For each of `targets`, the nearest of `sources`. Both must be on the standard sphere.
std::vector<i32> nearest_vertices(Device& device, std::span<const Vec3> sources, std::span<const Vec3> targets);

/// `values[index]` for each of the indices; none if there are no values.
template <class T>
std::vector<T> gathered(const std::vector<T>& values, const std::vector<i32>& indices) {
  std::vector<T> picked;
  if (values.empty()) return picked;
  for (const i32 index : indices) picked.push_back(values[index]);
  return picked;
}

/// Maps of a hemisphere's vertices, read at the atlas's.
FoldingMaps sample_folding(Device& device, std::span<const Vec3> sphere, const FoldingMaps& maps);

}  // namespace gyrus
