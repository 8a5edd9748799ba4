#pragma once

#include "mesh/point_grid.h"
#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// A hemisphere's white vertices, which may be followed by its pial ones.
struct CortexVertices {
  PointGridView grid;
  /// Of the white surface, and of the pial one if it is there.
  View<const Vec3> normals;
  View<const u8> is_cortex;
  View<const i32> labels;

  /// Farther than any voxel of a cerebrum lies from its surfaces.
  static constexpr float any_reach_mm = 40;

  GYRUS_HD bool absent() const { return is_cortex.empty(); }
  GYRUS_HD int vertex_of(int point) const { return point < is_cortex.size() ? point : point - is_cortex.size(); }

  /// Prefers a vertex whose normal shows that the point lies on the given side of it (1 is outside the white surface
  /// and inside the pial), so that a label does not jump across a sulcus or a gyrus.
  GYRUS_HD int nearest_cortex(Vec3 at, float reach, float side) const {
    constexpr float detour_mm = 2;
    const auto in_cortex = [&](const IndexedPoint& point) { return is_cortex[vertex_of(point.index)] != 0; };
    const auto faces = [&](int point, Vec3 position) {
      return dot(at - position, normals[point]) * (point < is_cortex.size() ? side : -side) >= 0;
    };
    const NearestPoint any = grid.nearest(at, reach, in_cortex);
    if (any.index < 0) return -1;
    if (faces(any.index, any.position)) return vertex_of(any.index);
    const NearestPoint facing =
        grid.nearest(at, std::sqrt(any.squared_distance) + detour_mm,
                     [&](const IndexedPoint& point) { return in_cortex(point) && faces(point.index, point.position); });
    return vertex_of(facing.index >= 0 ? facing.index : any.index);
  }
};

struct CountForeignRibbonLabels {
  static constexpr int sums = 1;
  View<const u8> ribbon;
  GYRUS_HD void operator()(int i, Sums<1>& total) const {
    const int label = ribbon[i];
    if (label != 0 && label != 2 && label != 3 && label != 41 && label != 42) ++total[0];
  }
};
GYRUS_KERNEL(CountForeignRibbonLabels);

struct FitLabelsToRibbon {
  std::array<CortexVertices, 2> sides;
  Affine to_surface;
  Grid<const u8> ribbon;
  Grid<i32> labels;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const int label = labels(x, y, z);
    const int wanted = ribbon(x, y, z);
    if (label == wanted && part_of(label) != CerebralPart::cortex) return;
    const CerebralPart part = part_of(label);
    const bool cerebral = part == CerebralPart::white || part == CerebralPart::cortex;
    if (wanted == 0) {
      if (cerebral && !sides[side_of(label) < 0 ? 0 : 1].absent()) labels(x, y, z) = 0;
      return;
    }
    // Fluid, and cerebellar cortex that strayed over the tentorium, yield to the surfaces too.
    const bool yields = cerebral || label == 0 || label == 24 || label == 8 || label == 47;
    if (part_of(wanted) == CerebralPart::white) {
      if (yields && label != 24) labels(x, y, z) = wanted;
      return;
    }
    const CortexVertices& side = sides[side_of(wanted) < 0 ? 0 : 1];
    if (side.absent() || !(yields || part == CerebralPart::lesion)) return;
    const int nearest = side.grid.nearest(to_surface(voxel_centre(x, y, z)), CortexVertices::any_reach_mm).index;
    if (nearest >= 0 && side.is_cortex[side.vertex_of(nearest)] != 0) {
      labels(x, y, z) = wanted;
    } else if (part == CerebralPart::cortex) {
      labels(x, y, z) = 0;
    }
  }
};
GYRUS_KERNEL(FitLabelsToRibbon);

struct LabelCortexVoxels {
  std::array<CortexVertices, 2> sides;
  Affine to_surface;
  Grid<i32> labels;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const int label = labels(x, y, z);
    if (label != 3 && label != 42) return;
    const CortexVertices& side = sides[label == 3 ? 0 : 1];
    if (side.absent()) return;
    const int vertex = side.nearest_cortex(to_surface(voxel_centre(x, y, z)), CortexVertices::any_reach_mm, 1);
    labels(x, y, z) = vertex >= 0 ? side.labels[vertex] : 0;
  }
};
GYRUS_KERNEL(LabelCortexVoxels);

struct LabelWhiteVoxels {
  std::array<CortexVertices, 2> sides;
  Affine to_surface;
  float reach_mm;
  Grid<i32> labels;
  GYRUS_HD void operator()(int x, int y, int z) const {
    constexpr int unsegmented_left = 5001;
    const int label = labels(x, y, z);
    if (label != 2 && label != 41 && (label < 77 || label > 79)) return;
    const Vec3 at = to_surface(voxel_centre(x, y, z));
    const int side = (label == 77 ? distance_to_side(0, at) <= distance_to_side(1, at) : side_of(label) < 0) ? 0 : 1;
    if (sides[side].absent()) return;
    const int vertex = sides[side].nearest_cortex(at, reach_mm, -1);
    labels(x, y, z) = vertex >= 0 ? sides[side].labels[vertex] : unsegmented_left + side;
  }

  GYRUS_HD float distance_to_side(int side, Vec3 at) const {
    return sides[side].absent() ? 1e9F : sides[side].grid.nearest(at, CortexVertices::any_reach_mm).squared_distance;
  }
};
GYRUS_KERNEL(LabelWhiteVoxels);

/// Cortex deep in the white surface becomes a hypointensity, unless it touches cortex that is not deep.
struct MarkBuriedCortex {
  Grid<const i32> before;
  Grid<const u8> in_white;
  Grid<i32> after;
  GYRUS_HD void operator()(int x, int y, int z) const {
    constexpr int hypointensity = 77;
    const Int3 voxel{x, y, z};
    if (!is_cortex(voxel) || !is_deep(voxel)) return;
    for (int k = 0; k < 27; ++k) {
      const Int3 other = voxel + Int3{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
      if (is_cortex(other) && !is_deep(other)) return;
    }
    after(voxel) = hypointensity;
  }

  GYRUS_HD bool is_cortex(Int3 voxel) const { return before.at_or(voxel) == 3 || before.at_or(voxel) == 42; }
  GYRUS_HD bool is_deep(Int3 voxel) const {
    bool deep = in_white.at_or(voxel) != 0;
    for (int k = 0; deep && k < 6; ++k) deep = in_white.at_or(voxel + face_step(k)) != 0;
    return deep;
  }
};
GYRUS_KERNEL(MarkBuriedCortex);

}  // namespace gyrus
