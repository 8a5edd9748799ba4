#pragma once

#include "compute/random.h"
#include "mesh/icosphere.h"
#include "stats/model.h"
#include "stats/search_space.h"

namespace gyrus::test {

/// A sphere of 642 vertices, without a cap.
inline SearchSpace capless_sphere(Device& device) {
  const Surface sphere = icosphere(3, 20);
  std::vector<u8> mask;
  for (const Vec3 vertex : sphere.vertices) mask.push_back(vertex.z < 17 ? 1 : 0);
  return surface_space(device, sphere, mask);
}

inline std::vector<float> noise_frames(const SearchSpace& space, int frames, u64 seed, float mean = 0) {
  std::vector<float> values(space.frame_size * frames);
  for (size_t k = 0; k < values.size(); ++k) values[k] = mean + random_normal(seed, k);
  return values;
}

inline Matrix matrix_of(int rows, std::vector<double> values) {
  Matrix matrix(rows, static_cast<int>(values.size()) / rows);
  matrix.values = std::move(values);
  return matrix;
}

/// Two groups in turn, and a covariate as large as a head's volume. The contrast is the groups' difference.
inline Model two_groups(int subjects) {
  Model model{{subjects, 3}, {{"difference", matrix_of(1, {1, -1, 0}), {}}}, {}};
  for (int row = 0; row < subjects; ++row) {
    model.design(row, row % 2) = 1;
    model.design(row, 2) = 1.5e6 + 1e5 * random_normal(3, row);
  }
  return model;
}

}  // namespace gyrus::test
