#include "volume/mask.h"

#include "volume/mask_kernels.h"

namespace gyrus {
namespace {

Mask combine(const Mask& a, const Mask& b, std::array<u8, 4> table) {
  Mask result(a.device(), a.geometry);
  launch(a.device(), a.count(), CombineMasks{a, b, table[0], table[1], table[2], table[3], result});
  return result;
}

}  // namespace

template <class T>
Mask threshold(const Image<T>& image, float low, float high) {
  Mask mask(image.device(), image.geometry);
  launch(image.device(), image.count(), MarkRange<T>{image, low, high, mask});
  return mask;
}

Mask where_labels(const Image<i32>& labels, const std::vector<int>& wanted) {
  std::vector<u8> table;
  for (const int label : wanted) {
    if (label < 0) continue;
    table.resize(std::max(table.size(), static_cast<size_t>(label) + 1));
    table[label] = 1;
  }
  const Buffer<u8> is_wanted(labels.device(), table);
  Mask mask(labels.device(), labels.geometry);
  launch(labels.device(), labels.count(), MarkLabels{labels, is_wanted, mask});
  return mask;
}

Mask mask_of_points(Device& device, const Geometry& grid, const std::vector<Int3>& voxels) {
  std::vector<u8> marks(grid.voxel_count());
  for (const Int3 voxel : voxels) marks[Grid<u8>{{}, grid.size}.index(voxel)] = 1;
  return {grid, Buffer<u8>(device, marks)};
}

Mask differing(const Image<i32>& a, const Image<i32>& b) {
  Mask mask(a.device(), a.geometry);
  launch(a.device(), a.count(), MarkDifferences{a, b, mask});
  return mask;
}

Mask either(const Mask& a, const Mask& b) { return combine(a, b, {1, 1, 1, 0}); }
Mask both(const Mask& a, const Mask& b) { return combine(a, b, {1, 0, 0, 0}); }
Mask without(const Mask& a, const Mask& b) { return combine(a, b, {0, 1, 0, 0}); }
Mask inverted(const Mask& mask) { return combine(mask, mask, {0, 0, 0, 1}); }

template <class T>
Image<T> masked(const Image<T>& image, const Mask& mask, Same<T> outside) {
  Image<T> result(image.device(), image.geometry);
  launch(image.device(), image.count(), KeepInsideMask<T>{image, mask, outside, result});
  return result;
}

MaskExtent measure_mask(const Mask& mask) {
  const Int3 size = mask.size();
  Buffer<i32> bounds(mask.device(), std::vector<i32>{size.x, size.y, size.z, -1, -1, -1});
  const auto total = sum(mask.device(), Int3{size.y, size.z, 1}, MeasureMaskRow{mask, bounds});
  if (total[3] == 0) return {};
  const auto ends = bounds.download();
  return {static_cast<i64>(total[3]),
          {{ends[0], ends[1], ends[2]}, {ends[3] + 1, ends[4] + 1, ends[5] + 1}},
          Vec3d{total[0], total[1], total[2]} / total[3]};
}

template Mask threshold(const Image<u8>&, float, float);
template Mask threshold(const Image<i32>&, float, float);
template Mask threshold(const Image<float>&, float, float);
template Image<u8> masked(const Image<u8>&, const Mask&, u8);
template Image<i32> masked(const Image<i32>&, const Mask&, i32);
template Image<float> masked(const Image<float>&, const Mask&, float);

}  // namespace gyrus
