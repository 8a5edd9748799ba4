#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

/// Whether an edge of `first` passes through the inside of `second`. Touching does not count, so faces that share
/// a corner cross only if they truly do. Differences of floats are exact in double precision.
GYRUS_HD inline bool pierces(const Triangle& first, const Triangle& second) {
  const Vec3d origin = second.a.as<double>();
  const Vec3d u = second.b.as<double>() - origin;
  const Vec3d v = second.c.as<double>() - origin;
  const Vec3d normal = cross(u, v);
  const std::array<Vec3, 3> corners{first.a, first.b, first.c};
  std::array<double, 3> heights{};
  for (int k = 0; k < 3; ++k) {
    const bool shared = corners[k] == second.a || corners[k] == second.b || corners[k] == second.c;
    heights[k] = shared ? 0 : dot(corners[k].as<double>() - origin, normal);
  }
  for (int k = 0; k < 3; ++k) {
    if (heights[k] * heights[(k + 1) % 3] >= 0) continue;
    const Vec3d start = corners[k].as<double>() - origin;
    const Vec3d step = corners[(k + 1) % 3].as<double>() - origin - start;
    const double whole = dot(step, normal);
    const double along_u = dot(step, cross(start, v)) * whole;
    const double along_v = dot(step, cross(u, start)) * whole;
    if (along_u >= 0 && along_v >= 0 && along_u + along_v <= whole * whole) return true;
  }
  return false;
}

struct FaceBox {
  Vec3 low, high;

  GYRUS_HD bool overlaps(const FaceBox& other) const {
    const Vec3 room = each_min(high, other.high) - each_max(low, other.low);
    return std::min(room.x, std::min(room.y, room.z)) >= 0;
  }
};

/// Cubic cells, each with the faces whose boxes reach into it.
struct FaceGridView {
  Vec3 origin;
  float cells_per_mm;
  Int3 size;
  View<const FaceBox> boxes;
  ListsView cells;

  GYRUS_HD Int3 cell_of(Vec3 p) const {
    return each_min(each_max((p - origin) * cells_per_mm, {0, 0, 0}), (size - Int3{1, 1, 1}).as<float>()).as<int>();
  }

  /// `visit(Int3 cell, int index)`.
  template <class Visit>
  GYRUS_HD void for_cells(const FaceBox& box, const Visit& visit) const {
    const Int3 low = cell_of(box.low);
    const Int3 high = cell_of(box.high);
    for (int z = low.z; z <= high.z; ++z) {
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) visit(Int3{x, y, z}, (z * size.y + y) * size.x + x);
      }
    }
  }

  /// Visits once, in no fixed order, each `wanted` face whose box overlaps `box`.
  template <class Wanted, class Visit>
  GYRUS_HD void for_overlaps(const FaceBox& box, const Wanted& wanted, const Visit& visit) const {
    for_cells(box, [&](Int3 cell, int index) {
      for (const int face : cells[index]) {
        if (wanted(face) && box.overlaps(boxes[face]) && cell_of(each_max(box.low, boxes[face].low)) == cell)
          visit(face);
      }
    });
  }
};

/// A box that holds the face wherever its corners are between their two positions.
struct BoundMovingFaces {
  View<const Int3> faces;
  View<const Vec3> from, to;
  View<FaceBox> boxes;
  GYRUS_HD void operator()(int face) const {
    const Triangle before = triangle_of(faces[face], from);
    const Triangle after = triangle_of(faces[face], to);
    boxes[face] = {each_min(before.low(), after.low()), each_max(before.high(), after.high())};
  }
};
GYRUS_KERNEL(BoundMovingFaces);

/// Counts each cell's faces, or, once there is room for `items`, stores them.
struct SortFacesIntoCells {
  FaceGridView grid;
  View<i32> counts, items;
  GYRUS_HD void operator()(int face) const {
    grid.for_cells(grid.boxes[face], [&](Int3 /*cell*/, int index) {
      const int place = atomic_add(counts[index], 1);
      if (!items.empty()) items[grid.cells.start[index] + place] = face;
    });
  }
};
GYRUS_KERNEL(SortFacesIntoCells);

/// Marks the corners of faces that cross each other or the obstacle, where at least one of the two is `active`.
struct MarkCrossings {
  View<const Int3> faces;
  View<const Vec3> points;
  FaceGridView grid;
  View<const Vec3> obstacle;
  FaceGridView obstacle_grid;
  View<const u8> active;
  View<i32> marked;
  /// If given, `inherited` is set where two faces cross that are both still at `from`.
  View<const Vec3> from;
  View<i32> inherited;

  GYRUS_HD void operator()(int face) const {
    if (active[face] == 0) return;
    const Triangle own = triangle_of(faces[face], points);
    const FaceBox box{own.low(), own.high()};
    grid.for_overlaps(
        box, [&](int other) { return other > face || active[other] == 0; },
        [&](int other) {
          if (!crosses(own, box, triangle_of(faces[other], points))) return;
          mark(face);
          mark(other);
          if (!from.empty() && is_unmoved(face) && is_unmoved(other)) atomic_max(inherited[0], 1);
        });
    if (obstacle.empty()) return;
    obstacle_grid.for_overlaps(
        box, [](int /*other*/) { return true; },
        [&](int other) {
          if (crosses(own, box, triangle_of(faces[other], obstacle))) mark(face);
        });
  }

  GYRUS_HD static bool crosses(const Triangle& own, const FaceBox& box, const Triangle& other) {
    return box.overlaps({other.low(), other.high()}) && (pierces(own, other) || pierces(other, own));
  }

  GYRUS_HD bool is_unmoved(int face) const {
    const Int3 f = faces[face];
    return points[f.x] == from[f.x] && points[f.y] == from[f.y] && points[f.z] == from[f.z];
  }

  GYRUS_HD void mark(int face) const {
    for (int k = 0; k < 3; ++k) atomic_max(marked[faces[face][k]], 1);
  }
};
GYRUS_KERNEL(MarkCrossings);

/// Takes each marked vertex part of the way back, and the third time all the way.
struct RetreatMarkedVertices {
  View<const Vec3> from;
  View<Vec3> points;
  View<i32> marked;
  View<u8> retreats, moved;
  View<i32> any_moved;
  GYRUS_HD void operator()(int v) const {
    moved[v] = marked[v] != 0 && points[v] != from[v] ? 1 : 0;
    marked[v] = 0;
    if (moved[v] == 0) return;
    points[v] = ++retreats[v] < 3 ? (points[v] + from[v]) * 0.5F : from[v];
    atomic_max(any_moved[0], 1);
  }
};
GYRUS_KERNEL(RetreatMarkedVertices);

struct ActivateFacesOfVertices {
  View<const Int3> faces;
  View<const u8> moved;
  View<u8> active;
  GYRUS_HD void operator()(int f) const { active[f] = moved[faces[f].x] | moved[faces[f].y] | moved[faces[f].z]; }
};
GYRUS_KERNEL(ActivateFacesOfVertices);

struct SpreadVertexMarks {
  ListsView neighbours;
  View<const i32> marked;
  View<i32> wider;
  GYRUS_HD void operator()(int v) const {
    wider[v] = marked[v];
    for (const int other : neighbours[v]) wider[v] |= marked[other];
  }
};
GYRUS_KERNEL(SpreadVertexMarks);

struct SmoothMarkedVertices {
  ListsView neighbours;
  View<const i32> marked;
  View<const Vec3> points;
  View<Vec3> smoothed;
  GYRUS_HD void operator()(int v) const {
    Vec3 total = points[v];
    if (marked[v] != 0) {
      for (const int other : neighbours[v]) total += points[other];
      total = total / static_cast<float>(neighbours[v].size() + 1);
    }
    smoothed[v] = total;
  }
};
GYRUS_KERNEL(SmoothMarkedVertices);

struct CountVertexMarks {
  static constexpr int sums = 1;
  View<const i32> marked;
  GYRUS_HD void operator()(int v, Sums<1>& total) const { total[0] += marked[v]; }
};
GYRUS_KERNEL(CountVertexMarks);

}  // namespace gyrus
