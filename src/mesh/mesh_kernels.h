#pragma once

#include "mesh/lists.h"
#include "mesh/triangle.h"

namespace gyrus {

/// Adds `item` to the ascending list of `size` items at `list`, unless it is there.
GYRUS_HD inline void insert_ascending(i32* list, int& size, int item) {
  int place = size;
  while (place > 0 && list[place - 1] > item) --place;
  if (place > 0 && list[place - 1] == item) return;
  for (int i = size++; i > place; --i) list[i] = list[i - 1];
  list[place] = item;
}

/// Counts each vertex's faces, and lists them if `start` is known. A face that names a vertex twice counts once.
struct ListFacesAtVertices {
  View<const Int3> faces;
  View<const i32> start;
  View<i32> counts, items;
  GYRUS_HD void operator()(int face) const {
    const Int3 corners = faces[face];
    add(corners.x, face);
    if (corners.y != corners.x) add(corners.y, face);
    if (corners.z != corners.x && corners.z != corners.y) add(corners.z, face);
  }
  GYRUS_HD void add(int vertex, int face) const {
    const int place = atomic_add(counts[vertex], 1);
    if (!start.empty()) items[start[vertex] + place] = face;
  }
};
GYRUS_KERNEL(ListFacesAtVertices);

struct SortEachList {
  View<const i32> start;
  View<i32> items;
  GYRUS_HD void operator()(int owner) const {
    int size = 0;
    for (int i = start[owner]; i < start[owner + 1]; ++i) insert_ascending(&items[start[owner]], size, items[i]);
  }
};
GYRUS_KERNEL(SortEachList);

/// Leaves each list in room for two items per face.
struct GatherNeighbours {
  View<const Int3> faces;
  ListsView faces_at;
  View<i32> room, sizes;
  GYRUS_HD void operator()(int vertex) const {
    int size = 0;
    for (const int face : faces_at[vertex]) {
      for (int k = 0; k < 3; ++k) {
        if (faces[face][k] != vertex) insert_ascending(&room[2 * i64{faces_at.start[vertex]}], size, faces[face][k]);
      }
    }
    sizes[vertex] = size;
  }
};
GYRUS_KERNEL(GatherNeighbours);

struct BoundWiderLists {
  ListsView neighbours, inner;
  View<i32> bounds;
  GYRUS_HD void operator()(int vertex) const {
    int bound = 0;
    for (const int neighbour : neighbours[vertex]) bound += 1 + inner[neighbour].size();
    bounds[vertex] = bound;
  }
};
GYRUS_KERNEL(BoundWiderLists);

struct GatherWiderLists {
  ListsView neighbours, inner;
  View<const i32> room_start;
  View<i32> room, sizes;
  GYRUS_HD void operator()(int vertex) const {
    i32* list = room.data() + room_start[vertex];
    int size = 0;
    for (const int neighbour : neighbours[vertex]) {
      insert_ascending(list, size, neighbour);
      for (const int other : inner[neighbour]) {
        if (other != vertex) insert_ascending(list, size, other);
      }
    }
    sizes[vertex] = size;
  }
};
GYRUS_KERNEL(GatherWiderLists);

struct PackLists {
  View<const i32> room_start;
  int room_factor;
  View<const i32> room, start;
  View<i32> items;
  GYRUS_HD void operator()(int owner) const {
    const i64 shift = i64{room_factor} * room_start[owner] - start[owner];
    for (int i = start[owner]; i < start[owner + 1]; ++i) items[i] = room[i + shift];
  }
};
GYRUS_KERNEL(PackLists);

struct FindVertexNormals {
  View<const Int3> faces;
  ListsView faces_at;
  View<const Vec3> points;
  View<Vec3> normals;
  GYRUS_HD void operator()(int vertex) const {
    Vec3 total;
    for (const int face : faces_at[vertex]) total += triangle_of(faces[face], points).double_area_vector();
    normals[vertex] = normalized(total);
  }
};
GYRUS_KERNEL(FindVertexNormals);

struct FindVertexAreas {
  View<const Int3> faces;
  ListsView faces_at;
  View<const Vec3> points;
  View<float> areas;
  GYRUS_HD void operator()(int vertex) const {
    float total = 0;
    for (const int face : faces_at[vertex]) total += triangle_of(faces[face], points).area();
    areas[vertex] = total / 3;
  }
};
GYRUS_KERNEL(FindVertexAreas);

struct SumAreaAndVolume {
  static constexpr int sums = 2;
  View<const Int3> faces;
  View<const Vec3> points;
  GYRUS_HD void operator()(int face, Sums<2>& total) const {
    const Triangle triangle = triangle_of(faces[face], points);
    total[0] += triangle.area();
    total[1] += dot(triangle.a, triangle.double_area_vector()) * (1.F / 6);
  }
};
GYRUS_KERNEL(SumAreaAndVolume);

template <class T>
struct AverageWithNeighbours {
  ListsView neighbours;
  View<const T> values;
  View<T> means;
  GYRUS_HD void operator()(int vertex) const {
    T total = values[vertex];
    for (const int other : neighbours[vertex]) total += values[other];
    means[vertex] = total * (1.F / static_cast<float>(neighbours[vertex].size() + 1));
  }
};
GYRUS_KERNEL(AverageWithNeighbours<float>);
GYRUS_KERNEL(AverageWithNeighbours<Vec3>);

/// Keeps the lowest coordinates and the negated highest, so that both start alike.
struct FindPointBounds {
  View<const Vec3> points;
  View<u32> ordered;
  GYRUS_HD void operator()(int i) const {
    for (int axis = 0; axis < 3; ++axis) {
      atomic_min(ordered[axis], ordered_bits(points[i][axis]));
      atomic_min(ordered[3 + axis], ordered_bits(-points[i][axis]));
    }
  }
};
GYRUS_KERNEL(FindPointBounds);

struct TransformMeshPoints {
  View<Vec3> points;
  Affine map;
  GYRUS_HD void operator()(int i) const { points[i] = map(points[i]); }
};
GYRUS_KERNEL(TransformMeshPoints);

}  // namespace gyrus
