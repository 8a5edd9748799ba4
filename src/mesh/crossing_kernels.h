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

/// A quick proof that two faces do not cross, which holds for most neighbours: the line through their centres parts
/// them.
GYRUS_HD inline bool are_parted(const Triangle& first, const Triangle& second) {
  const Vec3 b = first.b - first.a;
  const Vec3 c = first.c - first.a;
  const Triangle other{second.a - first.a, second.b - first.a, second.c - first.a};
  const Vec3 axis = other.a + other.b + other.c - b - c;
  const float first_end = std::max(0.F, std::max(dot(b, axis), dot(c, axis)));
  const float second_start = std::min(dot(other.a, axis), std::min(dot(other.b, axis), dot(other.c, axis)));
  return first_end <= second_start && first_end < dot(other.a + other.b + other.c, axis) / 3;
}

struct FaceBox {
  Vec3 low, high;
};

/// The part of a cell that a box covers: for each axis, a bit for each of nine slabs, and a tenth bit if the box
/// began in an earlier cell.
struct CellCover {
  static constexpr int slabs = 9;
  static constexpr u32 slab_bits = (1U << slabs) - 1;
  static constexpr u32 on_every_axis = 1U | 1U << 10U | 1U << 20U;

  /// `low` and `high` count slabs from the cell's start.
  GYRUS_HD static u32 along_axis(int low, int high) {
    return ((2U << std::min(high, slabs - 1)) - (1U << std::max(low, 0))) | (low < 0 ? 1U << slabs : 0U);
  }

  /// Whether the boxes overlap here and in no earlier cell.
  GYRUS_HD static bool first_meet(u32 a, u32 b) {
    constexpr u32 flags = on_every_axis << slabs;
    constexpr u32 all_slabs = on_every_axis * slab_bits;
    return ((((a & b & all_slabs) + all_slabs) & ~(a & b)) & flags) == flags;
  }
};

struct alignas(8) FaceInCell {
  i32 face;
  u32 cover;
};

/// Cubic cells, each with the faces whose boxes reach into it.
struct FaceGridView {
  Vec3 origin;
  float cells_per_mm;
  Int3 size;
  View<const i32> start;
  View<const FaceInCell> entries;

  GYRUS_HD Int3 slab_of(Vec3 p) const {
    const Vec3 last = (size * CellCover::slabs - Int3{1, 1, 1}).as<float>();
    return each_min(each_max((p - origin) * (cells_per_mm * CellCover::slabs), {0, 0, 0}), last).as<int>();
  }

  /// `visit(int cell, u32 cover)`.
  template <class Visit>
  GYRUS_HD void for_cells(const FaceBox& box, const Visit& visit) const {
    constexpr int slabs = CellCover::slabs;
    const Int3 low = slab_of(box.low);
    const Int3 high = slab_of(box.high);
    for (int z = low.z / slabs; z * slabs <= high.z; ++z) {
      for (int y = low.y / slabs; y * slabs <= high.y; ++y) {
        const u32 row = CellCover::along_axis(low.z - z * slabs, high.z - z * slabs) << 20U |
                        CellCover::along_axis(low.y - y * slabs, high.y - y * slabs) << 10U;
        for (int x = low.x / slabs; x * slabs <= high.x; ++x)
          visit((z * size.y + y) * size.x + x, row | CellCover::along_axis(low.x - x * slabs, high.x - x * slabs));
      }
    }
  }

  /// Visits once, in no fixed order, each face from `first_face` on whose box may overlap `box`.
  template <class Visit>
  GYRUS_HD void for_overlaps(const FaceBox& box, int first_face, const Visit& visit) const {
    // Gathering a batch first keeps unpredictable branches out of the scan.
    constexpr int batch = 32;
    std::array<int, batch> found;
    int count = 0;
    const auto flush = [&] {
      for (int k = 0; k < count; ++k) visit(found[k]);
      count = 0;
    };
    for_cells(box, [&](int cell, u32 cover) {
      for (int i = start[cell], stop = start[cell + 1]; i < stop; ++i) {
        found[count] = entries[i].face;
        count += static_cast<int>(entries[i].face >= first_face) &
                 static_cast<int>(CellCover::first_meet(cover, entries[i].cover));
        if (count == batch) flush();
      }
    });
    flush();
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

/// Counts each cell's faces, or, once there is room for the entries, stores them.
struct SortFacesIntoCells {
  FaceGridView grid;
  View<const FaceBox> boxes;
  View<i32> counts;
  View<FaceInCell> entries;
  GYRUS_HD void operator()(int face) const {
    grid.for_cells(boxes[face], [&](int cell, u32 cover) {
      const int place = atomic_add(counts[cell], 1);
      if (!entries.empty()) entries[grid.start[cell] + place] = {face, cover};
    });
  }
};
GYRUS_KERNEL(SortFacesIntoCells);

/// Marks the corners of faces that cross each other or the obstacle, where one of the two is `active`
/// (any, if that is empty).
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
    if (!active.empty() && active[face] == 0) return;
    const Triangle own = triangle_of(faces[face], points);
    const FaceBox box{own.low(), own.high()};
    grid.for_overlaps(box, active.empty() ? face + 1 : 0, [&](int other) {
      if (shared_corners(faces[face], faces[other]) >= 2 || !crosses(own, triangle_of(faces[other], points))) return;
      mark(face);
      mark(other);
      if (!from.empty() && is_unmoved(face) && is_unmoved(other)) atomic_max(inherited[0], 1);
    });
    if (obstacle.empty()) return;
    obstacle_grid.for_overlaps(box, 0, [&](int other) {
      if (crosses(own, triangle_of(faces[other], obstacle))) mark(face);
    });
  }

  GYRUS_HD static int shared_corners(Int3 a, Int3 b) {
    int count = 0;
    for (int k = 0; k < 9; ++k) count += static_cast<int>(a[k / 3] == b[k % 3]);
    return count;
  }

  GYRUS_HD static bool crosses(const Triangle& own, const Triangle& other) {
    return !are_parted(own, other) && (pierces(own, other) || pierces(other, own));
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
