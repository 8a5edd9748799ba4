#include "surface/volume_labels.h"

#include <gtest/gtest.h>

#include "mesh/enclosure.h"
#include "support/back_ends.h"
#include "support/mesh_phantoms.h"
#include "support/phantoms.h"
#include "surface/ribbon.h"

namespace gyrus::test {
namespace {

/// Two balls with a white radius of 9.3 mm and a pial one of 12.3, centred on voxels (45, 16, 16) and (15, 16, 16).
struct TwoBalls {
  Geometry grid = grid_of({60, 32, 32});
  BothCortices cortices;

  TwoBalls() {
    for (int side = 0; side < 2; ++side) {
      LabelledCortex& cortex = cortices[side];
      cortex.white = icosphere(3, 1);
      for (Vec3& point : cortex.white.vertices) {
        const Vec3 centre{side == 0 ? -15.F : 15.F, 0, 0};
        cortex.is_cortex.push_back(point.x * centre.x > -12 ? 1 : 0);
        cortex.labels.push_back(1000 * (side + 1) + (point.y > 0.01F ? 1 : 2));
        cortex.pial.push_back(centre + point * 12.3F);
        point = centre + point * 9.3F;
      }
    }
  }

  Mask inside(Device& device, int side, const std::vector<Vec3>& points) const {
    return enclosed_voxels({device, cortices[side].white.faces}, Buffer<Vec3>(device, points), grid,
                           grid.voxel_to_surface().inverse());
  }

  Image<u8> ribbon(Device& device) const {
    Image<u8> image(device, grid, 0);
    paint_ribbon(image, inside(device, 1, cortices[1].white.vertices), inside(device, 1, cortices[1].pial), 41, 42);
    paint_ribbon(image, inside(device, 0, cortices[0].white.vertices), inside(device, 0, cortices[0].pial), 2, 3);
    return image;
  }

  /// With too little white matter, too much cortex, and a putamen.
  Image<i32> rough_labels(Device& device) const {
    return paint<i32>(device, grid, [](Int3 voxel) {
      const bool left = voxel.x >= 30;
      const float radius = length((voxel - Int3{left ? 45 : 15, 16, 16}).as<float>());
      if (radius < 1.5F) return left ? 12 : 77;
      if (radius < 7) return left ? 2 : 41;
      return radius < 14.5F ? (left ? 3 : 42) : 0;
    });
  }
};

TEST(VolumeLabels, FollowTheSurfaces) {
  on_every_back_end({.outlier_share = 0.005}, [](Device& device) {
    const TwoBalls balls;
    Image<i32> labels = balls.rough_labels(device);
    const auto at = [&](int x, int z) { return value_at(labels, {x, 16, z}); };
    EXPECT_FALSE(fit_to_ribbon(labels, Image<u8>(device, balls.grid, 20), balls.cortices));
    EXPECT_TRUE(fit_to_ribbon(labels, balls.ribbon(device), balls.cortices));
    EXPECT_EQ((std::array{at(45, 16), at(45, 25), at(45, 26), at(45, 28), at(45, 29)}), (std::array{12, 2, 3, 3, 0}));
    EXPECT_EQ((std::array{at(15, 25), at(15, 26)}), (std::array{41, 42}));
    EXPECT_EQ(at(34, 16), 0) << "the medial wall has no cortex";

    label_cortex(labels, balls.cortices);
    EXPECT_EQ((std::array{at(45, 27), at(45, 5), at(15, 27), at(15, 5)}), (std::array{1001, 1002, 2001, 2002}));
    label_white_matter(labels, balls.cortices, 5);
    EXPECT_EQ((std::array{at(45, 22), at(45, 19), at(45, 16), at(15, 10), at(15, 16)}),
              (std::array{1001, 5001, 12, 2002, 5002}));
    return numbers(labels.voxels.download());
  });
}

TEST(VolumeLabels, BuriedCortexIsAHypointensity) {
  on_every_back_end({}, [](Device& device) {
    const TwoBalls balls;
    Image<i32> labels = balls.rough_labels(device);
    labels.voxels.upload(std::vector{3}, labels.grid().index(45, 16, 20));
    relabel_hypointensities(labels, balls.inside(device, 0, balls.cortices[0].white.vertices));
    EXPECT_EQ(value_at(labels, {45, 16, 20}), 77);
    EXPECT_EQ(value_at(labels, {45, 16, 24}), 3);
    return numbers(labels.voxels.download());
  });
}

}  // namespace
}  // namespace gyrus::test
