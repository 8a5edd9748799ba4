#include "stats/search_space.h"

#include <numeric>

#include "base/error.h"
#include "mesh/mesh.h"

namespace gyrus {
namespace {

std::vector<i32> points_in(const std::vector<u8>& mask, i64 count) {
  if (mask.empty()) return every_point(count);
  std::vector<i32> points;
  for (int point = 0; point < count; ++point) {
    if (mask[point] != 0) points.push_back(point);
  }
  return points;
}

/// Along a Z-order curve. fsaverage's own order puts neighbours far apart, which caches do not forgive.
void sort_by_position(Device& device, std::vector<i32>& points, const std::vector<Vec3>& positions) {
  constexpr int bits = 10;
  const Bounds bounds = bounds_of(device, Buffer<Vec3>(device, positions));
  const Vec3 size = bounds.high - bounds.low;
  const float scale = ((1 << bits) - 1) / std::max({size.x, size.y, size.z, 1e-6F});
  std::array<u64, 1 << bits> spaced{};
  for (size_t value = 1; value < spaced.size(); ++value) spaced[value] = spaced[value / 2] << 3U | (value & 1U);
  std::vector<u64> keys;
  for (const i32 point : points) {
    const Int3 cell = ((positions[point] - bounds.low) * scale).as<int>();
    keys.push_back(spaced[cell.x] | spaced[cell.y] << 1U | spaced[cell.z] << 2U);
  }
  Buffer<u64> sorted_keys(device, keys);
  Buffer<i32> sorted(device, points);
  if (!points.empty()) device.stable_sort(sorted_keys.view().data(), sorted.view().data(), sorted.size(), 3 * bits);
  points = sorted.download();
}

}  // namespace

double SearchSpace::total_size() const { return std::accumulate(sizes.begin(), sizes.end(), 0.0); }

std::vector<float> SearchSpace::spread(const std::vector<float>& values) const {
  const i64 frames = std::ssize(values) / std::max(count(), 1);
  std::vector<float> whole(frames * frame_size);
  for (i64 frame = 0; frame < frames; ++frame) {
    for (int place = 0; place < count(); ++place)
      whole[frame * frame_size + points[place]] = values[frame * count() + place];
  }
  return whole;
}

std::vector<i32> SearchSpace::places() const {
  std::vector<i32> found(frame_size, -1);
  for (int place = 0; place < count(); ++place) found[points[place]] = place;
  return found;
}

SearchSpace surface_space(Device& device, const Surface& surface, const std::vector<u8>& mask,
                          std::vector<float> vertex_areas) {
  SearchSpace space{.frame_size = std::ssize(surface.vertices)};
  space.points = points_in(mask, space.frame_size);
  sort_by_position(device, space.points, surface.vertices);

  const Mesh mesh(device, surface);
  const Buffer<Vec3> positions(device, surface.vertices);
  if (vertex_areas.empty()) vertex_areas = gyrus::vertex_areas(mesh, positions).download();
  const std::vector<i32> start = mesh.neighbours.start.download();
  const std::vector<i32> items = mesh.neighbours.items.download();
  const std::vector<i32> places = space.places();
  std::vector<i32> kept_start{0};
  std::vector<i32> kept;
  kept.reserve(items.size());
  for (const i32 vertex : space.points) {
    for (int i = start[vertex]; i < start[vertex + 1]; ++i) {
      if (places[items[i]] >= 0) kept.push_back(places[items[i]]);
    }
    kept_start.push_back(static_cast<i32>(kept.size()));
    space.sizes.push_back(vertex_areas[vertex]);
  }
  space.neighbours = {{device, kept_start}, {device, kept}};

  double lengths = 0;
  for (int vertex = 0; vertex < space.frame_size; ++vertex) {
    for (int i = start[vertex]; i < start[vertex + 1]; ++i)
      lengths += length(surface.vertices[vertex] - surface.vertices[items[i]]);
  }
  const double own_area = total_area(mesh, positions);
  if (!(own_area > 0)) throw Error("the surface has no area");
  const double area = surface.group_area > 0 ? surface.group_area : own_area;
  space.vertex_area = area / static_cast<double>(space.frame_size);
  space.group_scale = area / own_area;
  space.edge_length = std::sqrt(space.group_scale) * lengths / static_cast<double>(items.size());
  return space;
}

SearchSpace volume_space(Device& device, const Geometry& grid, const std::vector<u8>& mask, Touching touching) {
  constexpr int most_points = 80'000'000;  // each may list 26 neighbours, counted in 32 bits
  SearchSpace space{.frame_size = grid.voxel_count(), .points = points_in(mask, grid.voxel_count()), .grid = grid};
  if (space.count() > most_points)
    throw Error("the mask has {} voxels, and the limit is {}", space.count(), most_points);
  space.sizes.assign(space.points.size(), static_cast<float>(grid.voxel_volume()));
  std::vector<Int3> offsets;
  for (int index = 0; index < 27 && touching != Touching::never; ++index) {
    const Int3 offset = voxel_at(index, {3, 3, 3}) - Int3{1, 1, 1};
    if (dot(offset, offset) == 1 || (dot(offset, offset) > 1 && touching == Touching::by_corners))
      offsets.push_back(offset);
  }
  const std::vector<i32> places = space.places();
  std::vector<i32> start{0};
  std::vector<i32> items;
  for (const i32 point : space.points) {
    const Int3 voxel = voxel_at(point, grid.size);
    for (const Int3 offset : offsets) {
      if (const int place = place_of_voxel(places, grid.size, voxel + offset); place >= 0) items.push_back(place);
    }
    start.push_back(static_cast<i32>(items.size()));
  }
  space.neighbours = {{device, start}, {device, items}};
  return space;
}

}  // namespace gyrus
