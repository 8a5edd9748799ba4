#pragma once

#include "mesh/point_grid.h"
#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// The summed intensity and the count of the voxels just inside the object, and of those just outside it.
struct SumBorderIntensities {
  static constexpr int sums = 4;
  Grid<const u8> object, white;
  Grid<const float> brain;
  GYRUS_HD void operator()(int x, int y, int z, Sums<4>& total) const {
    const u8 own = object(x, y, z);
    if (own == 0 || white(x, y, z) >= filled_from_labels) return;
    for (int k = 0; k < 6; ++k) {
      const Int3 other = Int3{x, y, z} + face_step(k);
      if (object(other) != 0) continue;
      total[0] += brain(x, y, z);
      total[1] += 1;
      total[2] += brain(other);
      total[3] += 1;
    }
  }
};
GYRUS_KERNEL(SumBorderIntensities);

struct WeighWhiteEvidence {
  View<const float> brain;
  /// `hidden` may be empty.
  View<const u8> object, white, hidden;
  float border, step;
  View<float> evidence;
  GYRUS_HD void operator()(int i) const {
    constexpr float by_hand = 5;
    float vote = std::clamp((brain[i] - border) / step, -2.F, 1.F);
    if (!hidden.empty() && hidden[i] != 0) vote = std::max(vote, 0.25F);
    // A bright voxel that the segmentation left out may be a vessel or another structure.
    if (white[i] < least_white_value) vote = std::min(vote, 0.25F);
    // What it took in costs something to cut, however dark, or a faint sheet would be slit from end to end.
    if (white[i] >= least_white_value && object[i] != 0)
      vote = std::max(vote, white[i] == filled_from_labels ? 1 : 0.25F);
    evidence[i] = white[i] == filled_by_hand ? by_hand : (white[i] == erased_by_hand ? -by_hand : vote);
  }
};
GYRUS_KERNEL(WeighWhiteEvidence);

/// One more than the highest defect among the eight voxels around each vertex, or 0.
struct FindDefectsAtVertices {
  View<const Vec3> points;
  Affine to_voxels;
  Grid<const i32> defects;
  View<i32> found;
  GYRUS_HD void operator()(int v) const {
    const Int3 low = floor_to_int(to_voxels(points[v]));
    int defect = -1;
    for (int k = 0; k < 8; ++k) defect = std::max(defect, defects.at_or(low + Int3{k % 2, k / 2 % 2, k / 4}, -1));
    found[v] = defect + 1;
  }
};
GYRUS_KERNEL(FindDefectsAtVertices);

/// Drops each vertex onto another surface, where that is within reach and faces the same way.
struct ProjectOntoSurface {
  PointGridView grid;
  View<const Vec3> target, target_normals;
  View<const Int3> target_faces;
  ListsView faces_at;
  View<const Vec3> normals;
  /// -1 if the target is inside out, else 1.
  float winding, reach;
  View<Vec3> points;
  GYRUS_HD void operator()(int v) const {
    const Vec3 p = points[v];
    const int nearest =
        grid.nearest(p, 8 * reach,
                     [&](const IndexedPoint& q) { return dot(target_normals[q.index], normals[v]) * winding > 0; })
            .index;
    if (nearest < 0) return;
    float best = reach * reach;
    for (const int face : faces_at[nearest]) {
      const Triangle triangle = triangle_of(target_faces[face], target);
      const float squared = triangle.squared_distance_to(p);
      if (squared >= best) continue;
      best = squared;
      const Vec3 normal = normalized(triangle.double_area_vector());
      points[v] = p - normal * dot(p - triangle.a, normal);
    }
  }
};
GYRUS_KERNEL(ProjectOntoSurface);

}  // namespace gyrus
