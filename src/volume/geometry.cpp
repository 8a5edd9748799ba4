#include "volume/geometry.h"

namespace gyrus {

Geometry Geometry::from_voxel_to_scanner(Int3 size, const Affined& matrix) {
  return {size,
          {length(matrix.x), length(matrix.y), length(matrix.z)},
          {normalized(matrix.x), normalized(matrix.y), normalized(matrix.z)},
          matrix(size.as<double>() / 2)};
}

Affined Geometry::voxel_to_scanner() const {
  Affined matrix{axes[0] * voxel_size.x, axes[1] * voxel_size.y, axes[2] * voxel_size.z, {}};
  matrix.offset = centre - matrix.linear(size.as<double>() / 2);
  return matrix;
}

Affined Geometry::voxel_to_surface() const {
  Geometry upright;
  upright.size = size;
  upright.voxel_size = voxel_size;
  return upright.voxel_to_scanner();
}

Geometry Geometry::cropped(const Box& box) const {
  Geometry part = *this;
  part.size = box.size();
  part.centre = voxel_to_scanner()(box.low.as<double>() + part.size.as<double>() / 2);
  return part;
}

Geometry Geometry::coarsened(int factor) const {
  const double step = factor;
  const double shift = (step - 1) / 2;
  const Affined to_fine = Affined::translation({shift, shift, shift}) * Affined::scaling({step, step, step});
  return from_voxel_to_scanner((size + Int3{factor - 1, factor - 1, factor - 1}) / factor,
                               voxel_to_scanner() * to_fine);
}

bool Geometry::same_grid(const Geometry& other) const {
  constexpr double tolerance_mm = 1e-2;
  const Affined mine = voxel_to_scanner();
  const Affined theirs = other.voxel_to_scanner();
  bool same = size == other.size && length(centre - other.centre) < tolerance_mm;
  for (int axis = 0; axis < 3; ++axis)
    same = same && length(mine.column(axis) - theirs.column(axis)) * size[axis] < 2 * tolerance_mm;
  return same;
}

bool Geometry::has_conformed_axes() const {
  const Geometry conformed;
  return std::ranges::equal(axes, conformed.axes, [](Vec3d a, Vec3d b) { return length(a - b) < 1e-5; });
}

}  // namespace gyrus
