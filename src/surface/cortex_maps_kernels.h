#pragma once

#include "mesh/point_grid.h"
#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// Adds half the distance from each vertex to the other surface, where that lies on the right side and faces its way.
struct AddHalfThickness {
  View<const Vec3> from, from_normals, to, to_normals;
  PointGridView grid;
  View<const Int3> faces;
  ListsView faces_at;
  /// 1 from white to pial, -1 from pial to white.
  float way;
  float most_mm;
  View<float> thickness;

  GYRUS_HD void operator()(int v) const {
    const Vec3 p = from[v];
    const float reach = std::min(length(to[v] - p), most_mm);
    const int found = grid.nearest(p, reach,
                                   [&](const IndexedPoint& other) {
                                     return way * dot(other.position - p, from_normals[v]) >= 0 &&
                                            dot(to_normals[other.index], from_normals[v]) >= 0;
                                   })
                          .index;
    float squared = reach * reach;
    for (const int face : faces_at[found < 0 ? v : found])
      squared = std::min(squared, triangle_of(faces[face], to).squared_distance_to(p));
    thickness[v] += std::sqrt(squared) / 2;
  }
};
GYRUS_KERNEL(AddHalfThickness);

/// A third of each adjoining prism between white and pial, measured as three tetrahedra (Winkler et al. 2018).
struct MeasureVertexVolumes {
  View<const Int3> faces;
  ListsView faces_at;
  View<const Vec3> white, pial;
  View<float> volumes;
  GYRUS_HD void operator()(int v) const {
    float total = 0;
    for (const int face : faces_at[v]) {
      const Triangle w = triangle_of(faces[face], white);
      const Triangle p = triangle_of(faces[face], pial);
      total += six_volumes(p.a, w.a, w.b, w.c) + six_volumes(p.a, p.b, p.c, w.b) + six_volumes(p.a, p.c, w.c, w.b);
    }
    volumes[v] = total / 18;
  }
  GYRUS_HD static float six_volumes(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return std::abs(dot(b - a, cross(c - a, d - a)));
  }
};
GYRUS_KERNEL(MeasureVertexVolumes);

/// 1 where the labels along the normal allow cortex outside the vertex, and 0 where they show something else.
struct VoteForCortex {
  Grid<const i32> labels;
  Affine to_voxels;
  View<const Vec3> points, normals;
  int side;
  bool with_limbic;
  View<float> votes;

  GYRUS_HD void operator()(int v) const {
    int cortex = 0;
    int against = 0;
    for (int k = -2; k <= 4; ++k) {
      const int label = labels.nearest(to_voxels(points[v] + normals[v] * (0.5F * static_cast<float>(k) + 0.25F)));
      const CerebralPart part = part_of(label);
      const int outside = k >= 0 ? 1 : 0;
      // Cerebellar or the other side's cortex right against the white surface is this cortex, mislabelled.
      if (part == CerebralPart::cortex || label == 8 || label == 47) {
        cortex += outside;
      } else if (part == CerebralPart::limbic) {
        (with_limbic && against == 0 ? cortex : against) += outside;
      } else if (part == CerebralPart::ventricle || part == CerebralPart::nucleus || part == CerebralPart::callosum) {
        ++against;
      } else if (part == CerebralPart::midline || part == CerebralPart::hindbrain || side_of(label) == -side) {
        against += outside;
      }
    }
    votes[v] = against > cortex ? 0.F : (cortex > 0 ? 1.F : 0.45F);
  }
};
GYRUS_KERNEL(VoteForCortex);

}  // namespace gyrus
