#pragma once

#include "surface/digital_topology.h"
#include "volume/grid.h"

namespace gyrus {

/// The lattice of voxel corners. Corner p lies half a voxel below voxel p on every axis.
struct CornerLattice {
  Grid<const u8> object;
  View<const digital::CornerSheets> table;
  bool part_sheets;

  GYRUS_HD unsigned pattern(Int3 corner) const {
    unsigned bits = 0;
    for (int k = 0; k < 8; ++k)
      bits |= object.at_or(corner + Int3{k % 2 - 1, k / 2 % 2 - 1, k / 4 - 1}) != 0 ? 1U << k : 0U;
    return bits;
  }

  /// Each corner owns the three lower faces of its voxel.
  GYRUS_HD static bool owns_face(unsigned pattern, int axis) {
    return (((pattern >> 7U) ^ (pattern >> (7U ^ (1U << axis)))) & 1U) != 0;
  }
};

struct CountAtCorners {
  CornerLattice lattice;
  Grid<i32> vertices, quads;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const unsigned pattern = lattice.pattern({x, y, z});
    const int sheets = lattice.table[pattern].count();
    int owned = 0;
    for (int axis = 0; axis < 3; ++axis) owned += CornerLattice::owns_face(pattern, axis) ? 1 : 0;
    vertices(x, y, z) = lattice.part_sheets ? sheets : std::min(sheets, 1);
    quads(x, y, z) = owned;
  }
};
GYRUS_KERNEL(CountAtCorners);

struct EmitAtCorners {
  CornerLattice lattice;
  Grid<const i32> first_vertex, first_quad;
  Affine to_surface;
  View<Vec3> vertices;
  View<Int3> faces;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const i64 index = first_vertex.index(x, y, z);
    const int count = first_vertex[index + 1] - first_vertex[index];
    if (count == 0) return;
    const unsigned pattern = lattice.pattern({x, y, z});
    for (int sheet = 0; sheet < count; ++sheet) {
      const Vec3 shift = count > 1 ? towards_sheet(pattern, sheet) : Vec3{};
      vertices[first_vertex[index] + sheet] = to_surface(voxel_centre(x, y, z) - Vec3{0.5F, 0.5F, 0.5F} + shift);
    }
    int quad = first_quad[index];
    for (int axis = 0; axis < 3; ++axis) {
      if (CornerLattice::owns_face(pattern, axis)) emit_quad({x, y, z}, axis, (pattern >> 7U) != 0, quad++);
    }
  }

  /// A small step that parts the vertices of one corner.
  GYRUS_HD Vec3 towards_sheet(unsigned pattern, int sheet) const {
    Vec3 total;
    for (unsigned axis = 0; axis < 3; ++axis) {
      for (unsigned voxel = 0; voxel < 8; ++voxel) {
        const bool is_face = (((pattern >> voxel) & ~(pattern >> (voxel ^ (1U << axis)))) & 1U) != 0;
        if (!is_face || lattice.table[pattern].sheet_of(voxel, axis) != sheet) continue;
        for (unsigned k = 0; k < 3; ++k) total[k] += k == axis ? 0 : static_cast<float>((voxel >> k) & 1U) - 0.5F;
      }
    }
    return normalized(total) * 0.15F;
  }

  GYRUS_HD void emit_quad(Int3 corner, int axis, bool object_above, int quad) const {
    std::array<int, 4> ring{};
    std::array<int, 4> valence{};
    const bool reversed = object_above == (to_surface.determinant() > 0);
    for (int k = 0; k < 4; ++k) {
      Int3 step;
      step[(axis + 1) % 3] = k == 1 || k == 2 ? 1 : 0;
      step[(axis + 2) % 3] = k / 2;
      const digital::CornerSheets sheets = lattice.table[lattice.pattern(corner + step)];
      const int slot = reversed ? (4 - k) % 4 : k;
      ring[slot] = first_vertex(corner + step) +
                   (lattice.part_sheets ? sheets.sheet_of(7 - step.x - 2 * step.y - 4 * step.z, axis) : 0);
      valence[slot] = sheets.faces() / sheets.count();
    }
    // The diagonal goes to the corners with fewer edges.
    const int from = valence[0] + valence[2] <= valence[1] + valence[3] ? 0 : 1;
    faces[2 * quad] = {ring[from], ring[from + 1], ring[from + 2]};
    faces[2 * quad + 1] = {ring[from], ring[from + 2], ring[(from + 3) % 4]};
  }
};
GYRUS_KERNEL(EmitAtCorners);

}  // namespace gyrus
