#include "mesh/geodesics.h"

#include <bit>

#include "compute/primitives.h"
#include "mesh/geodesic_kernels.h"

namespace gyrus {

Buffer<float> step_lengths(const Lists& steps, View<const Vec3> points) {
  Buffer<float> lengths(steps.start.device(), steps.items.size());
  launch(steps.start.device(), points.size(), StepLengths{steps, points, lengths});
  return lengths;
}

LandmarkDistances distances_to_landmarks(const Mesh& mesh, View<const Vec3> points, View<const i32> landmarks,
                                         float reach) {
  Device& device = mesh.device();
  const Lists steps = neighbourhoods(mesh, 2);
  const Buffer<float> lengths = step_lengths(steps, points);

  const double vertex_area = 2 * total_area(mesh, points) / mesh.face_count();
  const int capacity = static_cast<int>(std::clamp(2 * pi * reach * reach / vertex_area, 64., 16000.));
  const int table_bits = static_cast<int>(std::bit_width(static_cast<u32>(capacity * 3 / 2)));
  const float shell = std::max(static_cast<float>(std::sqrt(vertex_area)), reach / 64);
  Buffer<u16> tables = filled<u16>(device, landmarks.size64() << table_bits);
  Buffer<Reached> discs(device, landmarks.size64() * capacity);
  Buffer<i32> sizes(device, landmarks.size());
  launch(device, landmarks.size(),
         GrowDiscs{steps, lengths, landmarks, reach, shell, capacity, table_bits, tables, discs, sizes});

  Buffer<i32> counts = filled<i32>(device, points.size());
  launch(device, landmarks.size(), ListDiscsAtVertices{discs, sizes, capacity, {}, counts, {}});
  LandmarkDistances found{exclusive_scan(device, counts), {}};
  found.items = Buffer<Reached>(device, found.start.download_one(points.size()));
  fill(counts, 0);
  launch(device, landmarks.size(), ListDiscsAtVertices{discs, sizes, capacity, found.start, counts, found.items});
  launch(device, points.size(), SortDiscsAtVertices{found.start, found.items});
  return found;
}

}  // namespace gyrus
