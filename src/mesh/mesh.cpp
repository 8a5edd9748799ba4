#include "mesh/mesh.h"

#include "compute/primitives.h"
#include "mesh/mesh_kernels.h"

namespace gyrus {
namespace {

Lists lists_of_sizes(const Buffer<i32>& sizes, Device& device) {
  Lists lists{exclusive_scan(device, sizes), {}};
  lists.items = Buffer<i32>(device, lists.start.download_one(sizes.size()));
  return lists;
}

Lists packed(const Buffer<i32>& room_start, int room_factor, const Buffer<i32>& room, const Buffer<i32>& sizes) {
  Device& device = room_start.device();
  Lists lists = lists_of_sizes(sizes, device);
  launch(device, sizes.size(), PackLists{room_start, room_factor, room, lists.start, lists.items});
  return lists;
}

}  // namespace

Mesh::Mesh(Buffer<Int3> triangles, int vertex_count) : faces(std::move(triangles)) {
  Device& device = faces.device();
  Buffer<i32> sizes = filled<i32>(device, vertex_count);
  launch(device, faces.size(), ListFacesAtVertices{faces, {}, sizes, {}});
  faces_at = lists_of_sizes(sizes, device);
  fill(sizes, 0);
  launch(device, faces.size(), ListFacesAtVertices{faces, faces_at.start, sizes, faces_at.items});
  launch(device, vertex_count, SortEachList{faces_at.start, faces_at.items});

  Buffer<i32> room(device, 2 * faces_at.items.size64());
  launch(device, vertex_count, GatherNeighbours{faces, faces_at, room, sizes});
  neighbours = packed(faces_at.start, 2, room, sizes);
}

Lists neighbourhoods(const Mesh& mesh, int rings) {
  Device& device = mesh.device();
  Lists lists{mesh.neighbours.start.clone(), mesh.neighbours.items.clone()};
  Buffer<i32> sizes(device, mesh.vertex_count());
  for (int ring = 1; ring < rings; ++ring) {
    launch(device, sizes.size(), BoundWiderLists{mesh.neighbours, lists, sizes});
    Lists room = lists_of_sizes(sizes, device);
    launch(device, sizes.size(), GatherWiderLists{mesh.neighbours, lists, room.start, room.items, sizes});
    lists = packed(room.start, 1, room.items, sizes);
  }
  return lists;
}

void update_vertex_normals(const Mesh& mesh, View<const Vec3> points, View<Vec3> normals) {
  launch(mesh.device(), mesh.vertex_count(), FindVertexNormals{mesh.faces, mesh.faces_at, points, normals});
}

Buffer<Vec3> vertex_normals(const Mesh& mesh, View<const Vec3> points) {
  Buffer<Vec3> normals(mesh.device(), mesh.vertex_count());
  update_vertex_normals(mesh, points, normals);
  return normals;
}

Buffer<float> vertex_areas(const Mesh& mesh, View<const Vec3> points) {
  Buffer<float> areas(mesh.device(), mesh.vertex_count());
  launch(mesh.device(), mesh.vertex_count(), FindVertexAreas{mesh.faces, mesh.faces_at, points, areas});
  return areas;
}

double total_area(const Mesh& mesh, View<const Vec3> points) {
  return sum(mesh.device(), mesh.face_count(), SumAreaAndVolume{mesh.faces, points})[0];
}

double enclosed_volume(const Mesh& mesh, View<const Vec3> points) {
  return sum(mesh.device(), mesh.face_count(), SumAreaAndVolume{mesh.faces, points})[1];
}

template <class T>
void smooth(const Mesh& mesh, Buffer<T>& values, int steps) {
  Buffer<T> means(mesh.device(), values.size());
  for (int step = 0; step < steps; ++step) {
    launch(mesh.device(), values.size(), AverageWithNeighbours<T>{mesh.neighbours, values, means});
    values.swap(means);
  }
}
template void smooth(const Mesh&, Buffer<float>&, int);
template void smooth(const Mesh&, Buffer<Vec3>&, int);

Bounds bounds_of(Device& device, View<const Vec3> points) {
  Buffer<u32> on_device = filled<u32>(device, 6, ~0U);
  launch(device, points.size(), FindPointBounds{points, on_device});
  const std::vector<u32> ordered = on_device.download();
  Bounds bounds;
  for (int axis = 0; axis < 3; ++axis) {
    bounds.low[axis] = from_ordered_bits(ordered[axis]);
    bounds.high[axis] = -from_ordered_bits(ordered[3 + axis]);
  }
  return bounds;
}

void transform_points(Device& device, View<Vec3> points, const Affine& map) {
  launch(device, points.size(), TransformMeshPoints{points, map});
}

}  // namespace gyrus
