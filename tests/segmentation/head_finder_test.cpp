#include "segmentation/head_finder.h"

#include <gtest/gtest.h>

#include "cli/command.h"
#include "io/head_files.h"
#include "io/network_file.h"
#include "io/volume_file.h"
#include "registration/skull_fit.h"
#include "support/back_ends.h"
#include "support/brain_phantom.h"
#include "support/phantoms.h"
#include "volume/arithmetic.h"
#include "volume/mask.h"
#include "volume/resample.h"

namespace gyrus::test {
namespace {

/// The demo's head. On a machine without mricron-data, GYRUS_TEST_HEAD names a copy.
std::string real_head() {
  const char* given = std::getenv("GYRUS_TEST_HEAD");
  return given != nullptr ? given : "/usr/share/mricron/templates/ch2.nii.gz";
}

TEST(HeadFinder, FindsTheCavityOfARealHeadAndKnowsWhenTheSkullIsGone) {
  const Files files;
  const Network finder = read_network(files, data_file("network/finder.net"));
  const Volume volume = read_scan(files, real_head());
  on_every_back_end({0.01}, [&](Device& device) {
    const Image<float> scan = coarsen(to_image<float>(device, volume), 2);
    const FoundHead head = find_head(finder, scan);
    // Colin's head is large, and scaled up to MNI305 besides.
    EXPECT_NEAR(head.cavity_mm3(), 2.05e6, 0.08e6);
    EXPECT_TRUE(shows_skull(head, scan));
    EXPECT_FALSE(shows_skull(head, masked(scan, head.cavity_on(scan.geometry))));
    return std::vector{head.cavity_mm3() / 1e6};
  });
}

TEST(HeadFinder, DistancesAreSignedCappedAndIgnoreHoles) {
  const Geometry coarse = grid_of({40, 40, 40}, 2);
  const Geometry wide = grid_of({120, 9, 9});
  on_every_back_end({1e-4}, [&](Device& device) {
    const Image<float> shares = paint<float>(device, coarse, [&](Int3 voxel) {
      const double radius = length(coarse.voxel_to_scanner()(voxel.as<double>()));
      return radius < 5 ? 0 : std::clamp(0.5 + (20 - radius) / 4, 0.0, 1.0);
    });
    const Image<float> distance = distance_from_outline(shares, wide, 10);
    for (int x = 0; x < wide.size.x; ++x) {
      const double radius = length(wide.voxel_to_scanner()({static_cast<double>(x), 4, 4}));
      EXPECT_NEAR(value_at(distance, {x, 4, 4}), std::clamp(radius - 20, -10.0, 10.0), 0.5) << x;
    }
    return numbers(distance.voxels.download());
  });
}

TEST(SkullFit, FollowsTheCavityInSizeAndTheBrainInTurn) {
  const Affined to_atlas =
      Affined::translation({4, -6, 3}) * Affined::rotation({0.2, 0, -0.1}) * Affined::scaling({1.1, 1.05, 1.15});
  on_every_back_end({1e-3}, [&](Device& device) {
    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const Image<float> cavity = brain_prior(atlas, BrainPhantom::grid(), to_atlas);
    // As if the brain had shrunk by a tenth.
    const Affined fit = fit_to_skull(cavity, atlas, Affined::scaling({1.1, 1.1, 1.1}) * to_atlas);
    const double cavity_mm3 = mean_value(cavity) * cavity.count() * cavity.geometry.voxel_volume();
    EXPECT_NEAR(mni305_cavity_mm3 / fit.determinant(), cavity_mm3, 10);
    const Affined rest = fit * to_atlas.inverse();
    const double size = std::cbrt(rest.determinant());
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(Affined(rest).column(axis)[axis] / size, 1, 0.01);
    return std::vector{fit.x.x, fit.y.z, fit.offset.y};
  });
}

TEST(HeadSize, FreeSurfersFileHasTheNumberAlone) {
  const HeadSize ours = decode_head_size(encode_head_size(1.5e6, HeadSizeKind::estimated));
  EXPECT_EQ(ours.mm3, 1.5e6);
  EXPECT_EQ(ours.kind, HeadSizeKind::estimated);
  EXPECT_EQ(decode_head_size("1432100.5\r\n").kind, std::nullopt);
  EXPECT_THROW(decode_head_size("# nothing\n"), Error);
}

}  // namespace
}  // namespace gyrus::test
