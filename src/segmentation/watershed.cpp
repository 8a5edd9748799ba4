#include "segmentation/watershed.h"

#include <numeric>

#include "segmentation/watershed_kernels.h"
#include "volume/mask.h"

namespace gyrus {
namespace {

/// Takes the passes from the highest down, and returns each hill's basin.
std::vector<i32> merge_hills(const std::vector<float>& heights, const std::vector<HillPass>& passes,
                             const std::vector<i32>& order, float preflood) {
  std::vector<i32> parents(heights.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](i32 hill) {
    while (parents[hill] != hill) hill = parents[hill] = parents[parents[hill]];
    return hill;
  };
  for (const i32 index : order) {
    i32 higher = root(passes[index].hill);
    i32 lower = root(passes[index].other);
    if (heights[lower] > heights[higher]) std::swap(higher, lower);
    if (heights[lower] - passes[index].height <= preflood) parents[lower] = higher;
  }
  std::vector<i32> numbers(heights.size(), -1);
  i32 count = 0;
  for (i32 hill = 0; hill < std::ssize(heights); ++hill) {
    if (numbers[root(hill)] < 0) numbers[root(hill)] = count++;
    numbers[hill] = numbers[root(hill)];
  }
  return numbers;
}

}  // namespace

Basins find_basins(const Image<float>& relief, float preflood) {
  Device& device = relief.device();
  Buffer<i32> uphill(device, relief.count());
  Buffer<u8> is_summit(device, relief.count());
  launch(device, relief.size(), PointUphill{relief, uphill, is_summit});
  const Buffer<i32> summits = indices_where(device, is_summit);
  Buffer<float> heights(device, summits.size());
  launch(device, summits.size(), NumberSummits{summits, relief, uphill, heights});
  Image<i32> hills(device, relief.geometry);
  launch(device, relief.count(), ClimbToSummit{uphill, hills});

  Buffer<u8> on_ridge(device, 3 * i64{relief.count()});
  launch(device, relief.size(), MarkRidgeFaces{hills, on_ridge});
  const Buffer<i32> faces = indices_where(device, on_ridge);
  Buffer<HillPass> passes(device, faces.size());
  Buffer<u64> keys(device, faces.size());
  launch(device, faces.size(), DescribePasses{hills, relief, faces, passes, keys});
  Buffer<i32> order = count_up(device, faces.size());
  stable_sort_by_key(device, keys, order, DescribePasses::key_bits);

  const std::vector<i32> numbers = merge_hills(heights.download(), passes.download(), order.download(), preflood);
  launch(device, hills.count(), RenumberBasins{Buffer<i32>(device, numbers), hills});
  return {std::move(hills), numbers.empty() ? 0 : std::ranges::max(numbers) + 1};
}

std::vector<double> basin_totals(const Basins& basins, const Image<float>& values) {
  Device& device = values.device();
  auto fixed = filled<i64>(device, basins.count);
  launch(device, Int3{values.size().y, values.size().z, 1}, AddUpBasinRows{basins.of_voxel, values, fixed});
  std::vector<double> totals;
  for (const i64 total : fixed.download()) totals.push_back(static_cast<double>(total) / AddUpBasinRows::unit);
  return totals;
}

Mask mask_of_basins(const Basins& basins, const std::vector<u8>& chosen) {
  std::vector<int> numbers;
  for (int basin = 0; basin < basins.count; ++basin) {
    if (chosen[basin] != 0) numbers.push_back(basin);
  }
  return where_labels(basins.of_voxel, numbers);
}

}  // namespace gyrus
