#include "segmentation/white_matter.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "compute/random.h"
#include "segmentation/hemispheres.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "surface/tessellate.h"
#include "volume/mask.h"
#include "volume/volume.h"

namespace gyrus::test {
namespace {

/// Two hemispheres on a brain stem, joined by a callosum, each with a ventricle and a thalamus.
int label_at(Int3 v) {
  const bool left = v.x >= 30;
  const float radius = length(
      Vec3{std::abs(static_cast<float>(v.x) - 29.5F) - 14, static_cast<float>(v.y - 16), static_cast<float>(v.z - 16)});
  if (radius < 3) return left ? 4 : 43;
  if (radius < 5) return left ? 10 : 49;
  if (radius < 10) return left ? 2 : 41;
  if (std::abs(v.z - 16) < 3 && std::abs(v.x - 30) < 12) {
    if (std::abs(v.y - 16) < 3) return 253;
    if (v.y > 21 && v.y < 31) return 16;
  }
  return radius < 13 ? (left ? 3 : 42) : 0;
}

float intensity_of(int label) {
  if (label == 0) return 0;
  if (label == 4 || label == 43) return 30;
  return label == 3 || label == 42 || label == 10 || label == 49 ? 75 : 110;
}

const Geometry& head_grid() {
  static const Geometry grid = grid_of({60, 33, 33});
  return grid;
}

Image<float> noisy_head(Device& device, float noise) {
  return paint<float>(device, head_grid(), [&](Int3 v) {
    const float plain = intensity_of(label_at(v));
    return plain == 0 ? 0 : plain + noise * random_normal(3, (v.z * 64 + v.y) * 64 + v.x);
  });
}

TEST(WhiteMatter, DenoisingHalvesTheErrorAndKeepsEdges) {
  on_every_back_end({.absolute = 0.2}, [](Device& device) {
    const Image<float> noisy = noisy_head(device, 5);
    const std::vector<float> clean = denoise(noisy).voxels.download();
    const std::vector<float> before = noisy.voxels.download();
    const std::vector<float> truth = noisy_head(device, 0).voxels.download();
    double error_before = 0;
    double error_after = 0;
    for (size_t i = 0; i < truth.size(); ++i) {
      error_before += square(before[i] - truth[i]);
      error_after += square(clean[i] - truth[i]);
    }
    EXPECT_LT(error_after, error_before / 2);
    return numbers(clean);
  });
}

TEST(WhiteMatter, EachHemisphereIsFilledAndTheStemIsCut) {
  on_every_back_end({.outlier_share = 0.001}, [](Device& device) {
    const Image<float> brain = noisy_head(device, 3);
    const Image<i32> labels = paint<i32>(device, head_grid(), label_at);
    const TissueLevels levels = tissue_levels(brain);
    EXPECT_NEAR(levels.white, 110, 1);
    EXPECT_NEAR(levels.grey, 75, 1);
    Image<u8> white = edit_white_with_labels(segment_white_matter(brain, levels), brain, labels);
    EXPECT_EQ(value_at(white, {44, 16, 16}), 250);

    const Int3 erased{44, 16, 25};
    const Int3 drawn{44, 16, 6};
    keep_hand_edits(white,
                    paint<u8>(device, head_grid(), [&](Int3 v) { return v == erased ? 1 : (v == drawn ? 255 : 0); }));
    const Image<u8> filled = fill_hemispheres(white, labels, 255, 127);
    const Image<u8> expected = paint<u8>(device, head_grid(), [&](Int3 v) {
      const int label = label_at(v);
      const bool solid = v == drawn || (v != erased && label != 0 && label != 3 && label != 42 && label != 16);
      return solid ? (v.x >= 30 ? 255 : 127) : 0;
    });
    EXPECT_EQ(filled.voxels.download(), expected.voxels.download());
    return numbers(filled.voxels.download());
  });
}

TEST(WhiteMatter, TheHippocampusIsLinedOnAllButItsMedialSide) {
  // On this grid x runs to the left and y downward.
  const Geometry grid = grid_of({24, 16, 5});
  const Image<i32> labels = paint<i32>(cpu(), grid, [](Int3 v) {
    if (v.y < 4) return 2;
    return v.x >= 6 && v.x < 18 && v.y < 9 ? 17 : 3;
  });
  const Image<float> brain = paint<float>(cpu(), grid, [](Int3 v) { return v.y < 4 ? 110 : 70; });
  const Image<u8> white = edit_white_with_labels(Image<u8>(cpu(), grid, 0), brain, labels);
  EXPECT_EQ(value_at(white, {18, 6, 2}), 250);
  EXPECT_EQ(value_at(white, {14, 9, 2}), 250);
  EXPECT_EQ(value_at(white, {19, 6, 2}), 0);
  EXPECT_EQ(value_at(white, {5, 6, 2}), 0);
  EXPECT_EQ(value_at(white, {7, 9, 2}), 0);
}

TEST(WhiteMatter, FineLabelsAddAFaintStrandAndDropAVesselUnlessAControlPointKeepsIt) {
  const Geometry grid = grid_of({24, 16, 5});
  const auto in_strand = [](Int3 v) { return v.x == 6 && v.y < 12; };
  const Int3 vessel{16, 4, 2};
  const Image<i32> labels = paint<i32>(cpu(), grid, [&](Int3 v) { return v.y < 4 || in_strand(v) ? 2 : 3; });
  const Image<float> brain = paint<float>(cpu(), grid, [&](Int3 v) { return v.y < 4 || v == vessel ? 110 : 70; });
  const Image<u8> bright = paint<u8>(cpu(), grid, [&](Int3 v) { return v.y < 4 || v == vessel ? 110 : 0; });
  const Image<u8> rough = edit_white_with_labels(bright, brain, labels);
  const Image<u8> fine = edit_white_with_labels(bright, brain, labels, LabelDetail::fine);
  EXPECT_EQ(value_at(rough, {6, 10, 2}), 0);
  EXPECT_EQ(value_at(fine, {6, 10, 2}), 70);
  EXPECT_EQ(value_at(rough, vessel), 110);
  EXPECT_EQ(value_at(fine, vessel), 0);
  EXPECT_EQ(value_at(with_white_near_points(fine, bright, {{15, 2, 2}}), vessel), 110);
  EXPECT_EQ(value_at(with_white_near_points(fine, bright, {{5, 2, 2}}), vessel), 0);
}

TEST(WhiteMatter, AScanWithoutTwoTissuesIsRefused) {
  EXPECT_THROW(tissue_levels(Image<float>(cpu(), grid_of({8, 8, 8}), 200)), Error);
}

TEST(WhiteMatter, BridgingLeavesNoPinchedEdge) {
  const Geometry grid = grid_of({16, 16, 16});
  on_every_back_end({}, [&](Device& device) {
    const auto draw = [](u64 seed) {
      return [seed](Int3 v) { return random_uniform(seed, (v.z * 16 + v.y) * 16 + v.x); };
    };
    const Mask object = threshold(paint<float>(device, grid, draw(1)), 0.9F);
    Image<i32> volume = convert<i32>(object);
    const int added =
        bridge_thin_contacts(volume, 1, object, Mask(device, grid, 1), paint<float>(device, grid, draw(2)));
    const Mask bridged = threshold(volume, 1);
    EXPECT_EQ(measure_mask(without(bridged, object)).voxels, added);
    EXPECT_LT(measure_mask(bridged).voxels, grid.voxel_count() / 2);
    const auto pinched_corners = [](const Mask& mask) {
      return tessellate(mask, {}, Contacts::parted).vertices.size() -
             tessellate(mask, {}, Contacts::shared).vertices.size();
    };
    EXPECT_GT(pinched_corners(object), 100);
    EXPECT_EQ(pinched_corners(bridged), 0);
    return numbers(volume.voxels.download());
  });
}

}  // namespace
}  // namespace gyrus::test
