// A triangle mesh on the device. Nothing here needs it to be closed, manifold or consistently wound.
#pragma once

#include "mesh/lists.h"
#include "mesh/surface.h"

namespace gyrus {

/// Connectivity only, so that white, pial, inflated and sphere share one. All lists are ascending.
struct Mesh {
  Buffer<Int3> faces;
  Lists faces_at;
  Lists neighbours;

  Mesh(Buffer<Int3> triangles, int vertex_count);
  Mesh(Device& device, const Surface& surface)
      : Mesh(Buffer<Int3>(device, surface.faces), static_cast<int>(surface.vertices.size())) {}

  Device& device() const { return faces_at.start.device(); }
  int vertex_count() const { return faces_at.owners(); }
  int face_count() const { return faces.size(); }
};

/// The vertices within `rings` edges of each vertex, without itself.
Lists neighbourhoods(const Mesh& mesh, int rings);

/// Unit and outward, weighted by the faces' areas; zero at a vertex without faces.
Buffer<Vec3> vertex_normals(const Mesh& mesh, View<const Vec3> points);
void update_vertex_normals(const Mesh& mesh, View<const Vec3> points, View<Vec3> normals);

/// A third of the adjoining faces.
Buffer<float> vertex_areas(const Mesh& mesh, View<const Vec3> points);
double total_area(const Mesh& mesh, View<const Vec3> points);
/// Of a closed mesh; negative if it is inside out.
double enclosed_volume(const Mesh& mesh, View<const Vec3> points);

/// Replaces each value `steps` times by the plain mean of itself and its neighbours. T is float or Vec3.
template <class T>
void smooth(const Mesh& mesh, Buffer<T>& values, int steps);

struct Bounds {
  Vec3 low, high;

  Vec3 centre() const { return (low + high) * 0.5F; }
};

/// There must be a point.
Bounds bounds_of(Device& device, View<const Vec3> points);
void transform_points(Device& device, View<Vec3> points, const Affine& map);

}  // namespace gyrus
