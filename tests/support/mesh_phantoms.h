#pragma once

#include "mesh/icosphere.h"

namespace gyrus::test {

/// Between -1 and 1, with no symmetry, so that it fixes a rotation.
inline float fold_pattern(Vec3 unit) {
  return (std::sin(7 * unit.x + 2 * unit.y * unit.z) * std::cos(6 * unit.y - 1) +
          std::sin(8 * unit.z + 3 * unit.x * unit.x + 1)) /
         2;
}

/// A ball whose radius varies by `depth` with the fold pattern.
inline Surface folded_ball(int order, float radius, float depth) {
  Surface ball = icosphere(order, 1);
  for (Vec3& point : ball.vertices) point *= radius + depth * fold_pattern(point);
  return ball;
}

/// A sheet of `columns` x `rows` vertices, numbered row by row, at `place(column, row)`. It can wrap both ways.
template <class Place>
Surface sheet(int columns, int rows, bool wraps, const Place& place) {
  Surface mesh;
  const auto at = [&](int column, int row) { return row % rows * columns + column % columns; };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      mesh.vertices.push_back(place(static_cast<float>(column), static_cast<float>(row)));
      if (!wraps && (column + 1 == columns || row + 1 == rows)) continue;
      mesh.faces.push_back({at(column, row), at(column + 1, row), at(column + 1, row + 1)});
      mesh.faces.push_back({at(column, row), at(column + 1, row + 1), at(column, row + 1)});
    }
  }
  return mesh;
}

inline Surface torus(float ring_radius, float tube_radius) {
  return sheet(80, 40, true, [&](float column, float row) {
    const float around = column * static_cast<float>(pi / 40), across = row * static_cast<float>(pi / 20);
    const float out = ring_radius + tube_radius * std::cos(across);
    return Vec3{out * std::cos(around), out * std::sin(around), tube_radius * std::sin(across)};
  });
}

}  // namespace gyrus::test
