#include "segmentation/conform_head.h"

#include <gtest/gtest.h>

#include <random>

#include "support/back_ends.h"

namespace gyrus::test {
namespace {

TEST(ConformHead, NoisyAirGoesDarkAndALoneGapIsFilled) {
  const Geometry grid{.size = {40, 40, 40}};
  const Grid<const float> layout{{}, grid.size};
  const auto radius_of = [&](int index) { return length((layout.position(index) - Int3{20, 20, 20}).as<float>()); };
  std::mt19937 random(1);
  std::vector<float> values(grid.voxel_count());
  // As MP2RAGE's own range, from -0.5 to 0.5.
  for (int i = 0; i < std::ssize(values); ++i)
    values[i] = radius_of(i) < 14 ? 0.25F : static_cast<float>(random() % 1001) / 1000 - 0.5F;
  values[layout.index(20, 20, 20)] = NAN;
  on_every_back_end({.absolute = 1e-5, .outlier_share = 1e-3}, [&](Device& device) {
    const std::vector<float> found = with_dark_air({grid, Buffer<float>(device, values)}).voxels.download();
    int bright_air = 0;
    for (int i = 0; i < std::ssize(found); ++i) {
      if (radius_of(i) < 11) {
        EXPECT_NEAR(found[i], 0.75, 0.02);
      }
      bright_air += radius_of(i) > 17 && found[i] != 0 ? 1 : 0;
    }
    EXPECT_LT(bright_air, 100);
    return numbers(found);
  });
}

}  // namespace
}  // namespace gyrus::test
