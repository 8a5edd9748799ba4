#include <gtest/gtest.h>

#include "cli/command.h"
#include "compute/random.h"
#include "io/network_file.h"
#include "io/path.h"
#include "io/text_lines.h"
#include "segmentation/bias_field.h"
#include "segmentation/normalise.h"
#include "segmentation/skull_strip.h"
#include "segmentation/watershed.h"
#include "stats/label_statistics.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "volume/arithmetic.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

constexpr float white_mm = 50, brain_mm = 62, skull_mm = 72, skin_mm = 80;

Geometry head_grid() { return grid_of({72, 72, 72}, 2.5); }
float radius_of(Int3 voxel) { return 2.5F * length((voxel - Int3{36, 36, 36}).as<float>()); }

/// Nested balls with a bright scalp, a nerve that joins it to the brain, and a bias of exp(slope) at the left ear.
Image<float> ball_head(Device& device, float slope) {
  return paint<float>(device, head_grid(), [&](Int3 p) {
    const float r = radius_of(p);
    const bool nerve = p.x == 36 && p.y == 36 && p.z > 36;
    const float tissue =
        r < white_mm ? 110
                     : (r < brain_mm || (nerve && r < skull_mm) ? 70 : (r < skull_mm ? 20 : (r < skin_mm ? 150 : 3)));
    return (tissue + 1.5F * random_normal(1, Grid<u8>{{}, {72, 72, 72}}.index(p))) *
           std::exp(slope * static_cast<float>(p.x - 36) / 32);
  });
}

/// The white matter's intensity 35 mm to the left over that 35 mm to the right.
double imbalance(const Image<float>& image) {
  const auto near = [&](double x) { return mean_value(image, ball(image.device(), image.geometry, {x, 0, 0}, 10)); };
  return near(-35) / near(35);
}

TEST(Head, ItsCentreAndWhiteMatterAreFound) {
  on_every_back_end({0.5}, [](Device& device) {
    const HeadEstimate head = estimate_head(rescaled(ball_head(device, 0), 7));
    EXPECT_NEAR(head.white_intensity, 770, 10);
    EXPECT_LT(length(head.centre), 15);
    EXPECT_THROW(estimate_head(Image<float>(device, head_grid(), 0.F)), Error);
    return std::vector<double>{head.white_intensity, head.centre.z, head.radius};
  });
}

TEST(BiasField, ASlopeIsRemoved) {
  on_every_back_end({0.5}, [](Device& device) {
    const Image<float> biased = ball_head(device, 0.2F);
    EXPECT_GT(imbalance(biased), 1.18);
    const Image<float> corrected = remove_log_bias(biased, estimate_log_bias(biased, threshold(biased, 40), {}));
    EXPECT_NEAR(imbalance(corrected), 1, 0.02);
    return numbers(corrected.voxels.download());
  });
}

TEST(Normalise, WhiteMatterComesTo110AndGreyKeepsItsContrast) {
  on_every_back_end({0.2}, [](Device& device) {
    const Image<float> image = normalise_white_matter(rescaled(ball_head(device, 0.1F), 1.5), {}).image;
    const auto within = [&](double mm) { return ball(device, image.geometry, {}, mm); };
    EXPECT_NEAR(imbalance(image), 1, 0.02);
    EXPECT_NEAR(mean_value(image, within(45)), 110, 1);
    EXPECT_NEAR(mean_value(image, without(within(60), within(52))), 70, 1.5);
    return numbers(image.voxels.download());
  });
}

TEST(Watershed, PrefloodingJoinsOnlyShallowHills) {
  const std::vector<float> heights{50, 100, 92, 97, 40, 80, 0, 30};
  on_every_back_end({}, [&](Device& device) {
    const Image<float> relief(grid_of({8, 1, 1}), Buffer<float>(device, heights));
    EXPECT_EQ(find_basins(relief, 4).of_voxel.voxels.download(), (std::vector<i32>{0, 0, 0, 1, 1, 2, -1, 3}));
    EXPECT_EQ(find_basins(relief, 45).of_voxel.voxels.download(), (std::vector<i32>{0, 0, 0, 0, 0, 0, -1, 1}));
    return numbers(find_basins(relief, 5).of_voxel.voxels.download());
  });
}

TEST(SkullStrip, TheSurfacesLieOnTheLayersOfABallHead) {
  on_every_back_end({0.6, 0.01}, [](Device& device) {
    const Image<float> scan = ball_head(device, 0);
    const Shells shells(device, {3, -2, 1});
    const Radii brain =
        fit_brain_surface(shells, hull_of(shells, brain_by_watershed(scan, estimate_head(scan), {})), scan, 1.5F);
    const HeadLayers layers = find_head_layers(shells, brain, scan);
    const auto expect_between = [&](const Radii& radii, float low, float high) {
      const auto vertices = shells.surface(radii).vertices;
      const auto [nearest, farthest] = std::ranges::minmax(vertices, {}, length<float>);
      EXPECT_GT(length(nearest), low);
      EXPECT_LT(length(farthest), high);
    };
    expect_between(brain, brain_mm, brain_mm + 5);
    expect_between(layers.inner_skull, brain_mm + 2, skull_mm);
    expect_between(layers.skin, skin_mm - 2, skin_mm + 2);
    const Image<u8> classes = classify_head(shells, layers, shells.enclosed(brain, scan.geometry), scan);
    for (const auto& [x, expected] : {std::pair{36, 5}, {58, 4}, {64, 2}, {67, 6}, {70, 0}})
      EXPECT_EQ(value_at(classes, {x, 36, 36}), expected) << x;
    return numbers(brain.download());
  });
}

TEST(PartialVolume, ASlabGainsItsShareOfABorderLayer) {
  // A slab from x = 9.5 to 14.8: its last layer of voxels is 30 % full and was labelled as the surroundings.
  const Geometry grid = grid_of({30, 40, 40});
  on_every_back_end({0.01}, [&](Device& device) {
    const auto labels = paint<i32>(device, grid, [](Int3 p) { return p.x >= 10 && p.x < 15 ? 17 : 2; });
    const auto image =
        paint<float>(device, grid, [](Int3 p) { return p.x == 15 ? 85 : (p.x >= 10 && p.x < 15 ? 50 : 100); });
    const double gain = partial_volume_changes(labels, image, {17}).at(17);
    // That layer is one of ten in the local mean of the surroundings.
    const double surroundings = (85 + 9 * 100) / 10.0;
    EXPECT_NEAR(gain / 1600, (surroundings - 85) / (surroundings - 50), 1e-4);
    const LabelSummary slab = summarise_labels(labels, image).at(17);
    EXPECT_EQ(slab.voxels, 8000);
    EXPECT_EQ(slab.mean(), 50);
    return std::vector{gain};
  });
}

Image<float> probe_pattern(Device& device, const Geometry& grid) {
  return paint<float>(device, grid, [](Int3 p) {
    return 70 + 40 * std::sin(0.31 * p.x + 0.05 * p.z) * std::cos(0.23 * p.y) + 20 * std::sin(0.17 * p.z + 0.11 * p.y);
  });
}

TEST(Network, MatchesPyTorchOnItsProbe) {
  const Files files;
  const Network network = read_network(files, data_file("network/labeller.net"));
  const auto expected = text_lines(*files.read(folder_of(real_path(data_file(""))) + "/tests/data/network_probe.txt"));
  ASSERT_EQ(expected.size(), 99);
  on_every_back_end({5e-3}, [&](Device& device) {
    const auto scores = network_scores(network, probe_pattern(device, grid_of({32, 48, 64}))).download();
    const size_t classes = network.labels.size();
    double worst = 0;
    for (size_t row = 0; row < expected.size(); ++row) {
      for (size_t c = 0; c < classes; ++c)
        worst = std::max(worst, std::abs(scores[row * 997 * classes + c] - expected[row].real(c)));
    }
    EXPECT_LT(worst, 5e-3);
    return numbers(scores);
  });
}

TEST(Network, AMirroredScanGetsMirroredLabels) {
  Network network = read_network(Files(), data_file("network/labeller.net"));
  network.box.size = {32, 32, 32};
  on_every_back_end({0, 0.002}, [&](Device& device) {
    const Image<float> scan = probe_pattern(device, network.box);
    const auto straight =
        label_with_network(network, scan, Affined::scaling({0.99, 0.99, 0.99}), true).labels.voxels.download();
    const auto flipped =
        label_with_network(network, scan, Affined::scaling({-0.99, 0.99, 0.99}), true).labels.voxels.download();
    int labelled = 0;
    int unmirrored = 0;
    for (size_t i = 0; i < straight.size(); ++i) {
      const auto found = std::ranges::find(network.labels, straight[i]) - network.labels.begin();
      labelled += straight[i] != 0 ? 1 : 0;
      unmirrored += flipped[i] != network.labels[network.mirrored_class[found]] ? 1 : 0;
    }
    EXPECT_GT(labelled, 500);
    EXPECT_LT(unmirrored, 10);
    return numbers(straight);
  });
}

}  // namespace
}  // namespace gyrus::test
