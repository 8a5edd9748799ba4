#include "volume/morph.h"

#include "base/error.h"
#include "volume/linear_solve.h"
#include "volume/morph_kernels.h"
#include "volume/resample_kernels.h"

namespace gyrus {
namespace {

Affined uniform_scaling(double by) { return Affined::scaling({by, by, by}); }

/// The least-squares affine map from nodes to their starting positions.
Affined linear_part(const Morph& morph) {
  std::vector<double> normal(16);
  std::array<std::vector<double>, 3> right_sides;
  right_sides.fill(std::vector<double>(4));
  const Grid<const Vec3> layout{{}, morph.size};
  const size_t stride = morph.start.size() > 100'000 ? 101 : 1;
  for (size_t node = 0; node < morph.start.size(); node += stride) {
    if (morph.start[node] == Vec3{}) continue;
    const Vec3d p = layout.position(static_cast<int>(node)).as<double>();
    const std::array<double, 4> row{p.x, p.y, p.z, 1};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 4; ++j) normal[4 * i + j] += row[i] * row[j];
      for (int axis = 0; axis < 3; ++axis) right_sides[axis][i] += row[i] * morph.start[node][axis];
    }
  }
  Affined fit;
  for (int axis = 0; axis < 3; ++axis) {
    const auto row = solve_symmetric(normal, right_sides[axis]);
    for (int k = 0; k < 4; ++k) fit.column(k)[axis] = row[k];
  }
  if (!(std::abs(fit.determinant()) > 1e-6)) throw Error("the morph's nodes do not span a volume; make it again");
  return fit;
}

}  // namespace

Geometry Morph::node_grid() const {
  return Geometry::from_voxel_to_scanner(size, atlas.voxel_to_scanner() * uniform_scaling(spacing));
}

Warp atlas_to_image(Device& device, const Morph& morph, const Geometry& image) {
  const Affined linear = linear_part(morph);
  Image<Vec3> nodes(morph.node_grid(), Buffer<Vec3>(device, morph.position));
  launch(device, morph.size, PositionsToDisplacements{nodes, linear.inverse().as<float>()});
  return {uniform_scaling(1.0 / morph.spacing), morph.image.voxel_to_voxel(image) * linear, std::move(nodes)};
}

Warp image_to_atlas(Device& device, const Morph& morph, const Geometry& image) {
  const Warp forward = atlas_to_image(device, morph, image);
  Image<Vec3> inverse(device, forward.displacement.geometry);
  launch(device, morph.size, InvertDisplacements{forward.displacement, inverse});
  return {forward.from_lattice.inverse(), forward.to_lattice.inverse(), std::move(inverse)};
}

Morph inverted(Device& device, const Morph& morph) {
  Morph result{.image = morph.atlas,
               .atlas = morph.image,
               .image_file = morph.atlas_file,
               .atlas_file = morph.image_file,
               .size = morph.image.coarsened(morph.spacing).size,
               .spacing = morph.spacing};
  const Warp warp = image_to_atlas(device, morph, morph.image);
  VoxelMap map = warp.map(uniform_scaling(morph.spacing));
  result.position = mapped_positions(device, map, result.node_grid()).voxels.download();
  map.displacement = {};
  result.start = mapped_positions(device, map, result.node_grid()).voxels.download();
  if (morph.linear) result.linear = morph.linear->inverse();
  return result;
}

Image<Vec3> mapped_positions(Device& device, const VoxelMap& map, const Geometry& grid) {
  Image<Vec3> positions(device, grid);
  launch(device, grid.size, MapVoxelCentres{map, positions});
  return positions;
}

Image<float> resample_warped(const Image<float>& source, const Geometry& target, const VoxelMap& to_source) {
  Image<float> result(source.device(), target);
  launch(source.device(), target.size, ResampleLinear<VoxelMap>{source, to_source, result});
  return result;
}

template <class T>
Image<T> resample_warped_nearest(const Image<T>& source, const Geometry& target, const VoxelMap& to_source) {
  Image<T> result(source.device(), target);
  launch(source.device(), target.size, ResampleNearest<T, VoxelMap>{source, to_source, result});
  return result;
}
template Image<i32> resample_warped_nearest(const Image<i32>&, const Geometry&, const VoxelMap&);
template Image<float> resample_warped_nearest(const Image<float>&, const Geometry&, const VoxelMap&);

float smallest_jacobian(Device& device, const Morph& morph) {
  const Image<Vec3> positions(morph.node_grid(), Buffer<Vec3>(device, morph.position));
  const double ratio =
      morph.image.voxel_to_scanner().determinant() / positions.geometry.voxel_to_scanner().determinant();
  Buffer<u32> smallest = filled<u32>(device, 1, ~0U);
  launch(device, morph.size - Int3{1, 1, 1},
         SmallestCellJacobian{positions, static_cast<float>(std::cbrt(ratio)), smallest});
  return from_ordered_bits(smallest.download_one());
}

}  // namespace gyrus
