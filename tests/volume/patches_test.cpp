#include "volume/patches.h"

#include <gtest/gtest.h>

#include "compute/random.h"
#include "registration/likeness.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "volume/arithmetic.h"
#include "volume/filter.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

TEST(Patches, ALumpCountsAndARimDoesNot) {
  const Geometry grid = grid_of({48, 48, 48});
  const Int3 centre{30, 30, 20};
  on_every_back_end({1e-3}, [&](Device& device) {
    const auto labels = [&](int border, float lump_mm) {
      return paint<i32>(device, grid,
                        [&](Int3 v) { return v.x < border || length((v - centre).as<float>()) < lump_mm ? 17 : 2; });
    };
    EXPECT_EQ(largest_thick_patch(differing(labels(8, 0), labels(9, 0))).ml, 0);
    const Patch3d lump = largest_thick_patch(differing(labels(8, 0), labels(9, 7)));
    EXPECT_NEAR(lump.ml, 1.44, 0.25);
    EXPECT_LT(length(lump.place - grid.voxel_to_scanner()(centre.as<double>())), 2);
    return std::vector{lump.ml};
  });
}

TEST(Patches, ThePeakIsSoughtWithinTheMask) {
  const Geometry grid = grid_of({9, 1, 1});
  on_every_back_end({1e-6}, [&](Device& device) {
    const Image<float> ramp = paint<float>(device, grid, [](Int3 v) { return v.x; });
    const Image<float> ratio = divided(clamped(ramp.clone(), 1, 2), ramp);
    EXPECT_EQ(value_at(ratio, {0, 0, 0}), 0);
    const Peak peak = peak_within(ratio, threshold(ramp, 4));
    EXPECT_EQ(peak.value, 0.5F);
    EXPECT_EQ(peak.place, grid.voxel_to_scanner()({4, 0, 0}));
    return numbers(ratio.voxels.download());
  });
}

TEST(Likeness, SurvivesBiasAndNoiseButNotOtherFolds) {
  const Geometry grid = grid_of({32, 32, 32}, 2);
  on_every_back_end({1e-3}, [&](Device& device) {
    const auto noise = [&](u64 seed) {
      return paint<float>(device, grid, [&](Int3 v) { return random_normal(seed, Grid<u8>{{}, grid.size}.index(v)); });
    };
    const auto head = [&](u64 person, float slope) {
      const std::vector<float> folds = gaussian_blur(noise(person), 2.5).voxels.download();
      return paint<float>(device, grid, [&](Int3 v) {
        const i64 index = Grid<u8>{{}, grid.size}.index(v);
        const float grain = 5 * random_normal(slope > 0 ? 8 : 9, index);
        return ((folds[index] > 0 ? 110 : 60) + grain) * std::exp(slope * static_cast<float>(v.x));
      });
    };
    const Mask all(device, grid, 1);
    const double same = likeness_of_folds(head(1, 0), head(1, 0.03F), all);
    EXPECT_GT(same, 0.9);
    EXPECT_NEAR(likeness_of_folds(head(1, 0), head(2, 0.03F), all), 0, 0.15);
    return std::vector{same};
  });
}

}  // namespace
}  // namespace gyrus::test
