// Finding, preventing and removing places where a surface passes through itself or another.
#pragma once

#include <memory>

#include "mesh/mesh.h"

namespace gyrus {

/// The number of vertices on faces that cross another face.
int count_crossing_vertices(const Mesh& mesh, View<const Vec3> points);

/// Non-zero at those vertices.
Buffer<i32> mark_crossings(const Mesh& mesh, View<const Vec3> points);

/// Smooths ever wider patches around the crossings. Returns the number of vertices that still lie on one.
int remove_crossings(const Mesh& mesh, Buffer<Vec3>& points);

class FaceGrid;

/// Lets a surface move without ever gaining a crossing. It judges the coordinates as they will be written.
class CrossingGuard {
 public:
  /// `obstacle` is a fixed surface with the same faces, or empty. Both arguments must outlive the guard.
  explicit CrossingGuard(const Mesh& mesh, View<const Vec3> obstacle = {});
  ~CrossingGuard();

  /// Takes vertices of `to` back towards `from` until every crossing that is left was already in `from`.
  /// Returns whether the surface is free of crossings.
  bool restrain(View<const Vec3> from, Buffer<Vec3>& to) const;

 private:
  const Mesh& mesh_;
  View<const Vec3> obstacle_;
  std::unique_ptr<FaceGrid> obstacle_grid_;
};

/// `smooth`, held back wherever it would make a crossing.
void smooth_without_crossing(const Mesh& mesh, Buffer<Vec3>& points, int steps);

}  // namespace gyrus
