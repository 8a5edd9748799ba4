#include <gtest/gtest.h>

#include "io/gca_file.h"
#include "io/morph_file.h"
#include "registration/affine_to_atlas.h"
#include "registration/fold_guard.h"
#include "registration/normal_equations.h"
#include "registration/warp_to_atlas.h"
#include "segmentation/atlas_labelling.h"
#include "segmentation/atlas_normalization.h"
#include "segmentation/corpus_callosum.h"
#include "support/back_ends.h"
#include "support/brain_phantom.h"
#include "support/phantoms.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

Vec3d bent(Vec3d p) { return p + Vec3d{std::sin(p.y / 25), std::sin(p.z / 25), std::sin(p.x / 25)} * 4; }

Int3 voxel_at(Vec3d scanner) {
  return round_to_int(BrainPhantom::grid().voxel_to_scanner().inverse()(scanner).as<float>());
}

/// Nodes at every other voxel of a 32-voxel cube.
Morph morph_of(const std::function<Vec3(Vec3)>& map) {
  Morph morph{.image = grid_of({32, 32, 32}), .atlas = grid_of({32, 32, 32}), .size = {16, 16, 16}, .spacing = 2};
  for (int node = 0; node < 16 * 16 * 16; ++node) {
    morph.start.push_back(Grid<const u8>{{}, morph.size}.position(node).as<float>() * 2 + Vec3{2, 0, 0});
    morph.position.push_back(map(morph.start.back()));
  }
  return morph;
}

Vec3 wavy(Vec3 p) { return p + Vec3{3 * std::sin(p.x / 4) + 2 * std::sin(p.y / 5), 2 * std::sin(p.z / 6), 0}; }

TEST(AtlasTraining, CountsLabelsIntensitiesAndNeighbours) {
  const Gca gca = decode_gca(encode_gca(phantom_atlas()));
  const Int3 cell = voxel_at({-36, 24, 6});
  ASSERT_EQ(gca.priors.at(cell).size(), 1);
  EXPECT_EQ(gca.priors.at(cell)[0].label, 2);
  EXPECT_EQ(gca.priors.at(cell)[0].probability, 1);
  EXPECT_EQ(gca.priors.counts[gca.priors.index(cell)], 2 * 17);
  EXPECT_EQ(gca.priors.at(voxel_at({36, 24, 6}))[0].label, 41);
  EXPECT_TRUE(gca.priors.at({0, 0, 0}).empty());

  const i64 node = gca.nodes.index(gca.node_of(voxel_at({-30, 24, 0})));
  ASSERT_EQ(gca.nodes.lists[node].size(), 1);
  EXPECT_NEAR(gca.nodes.lists[node][0].mean, 110, 1.5);
  EXPECT_NEAR(std::sqrt(gca.nodes.lists[node][0].variance), 3, 1);
  ASSERT_EQ(gca.neighbours.first.size(), 6 * gca.nodes.lists.items.size() + 1);
  for (size_t list = 0; list + 1 < gca.neighbours.first.size(); list += 97) {
    float total = 0;
    for (const LabelShare share : gca.neighbours[static_cast<i64>(list)]) total += share.probability;
    ASSERT_NEAR(total, 1, 0.01);
  }
}

TEST(AtlasFiles, CutShortIsAnError) {
  const Bytes gca = encode_gca(phantom_atlas());
  const Bytes m3z = encode_m3z(morph_of(wavy));
  for (const size_t length : {size_t{0}, size_t{30}, size_t{5000}, size_t{100'000}}) {
    EXPECT_THROW(decode_gca(gca.substr(0, length)), Error);
    EXPECT_THROW(decode_m3z(m3z.substr(0, length)), Error);
  }
}

TEST(Morph, InverseUndoesIt) {
  const Morph morph = decode_m3z(encode_m3z(morph_of(wavy)));
  on_every_back_end({.absolute = 0.05}, [&](Device& device) {
    const auto inverse = inverted(device, morph).position;
    const Grid<const Vec3> forward{{morph.position.data(), std::ssize(morph.position)}, morph.size};
    double worst = 0;
    for (int node = 0; node < std::ssize(inverse); ++node) {
      const Vec3 p = inverse[node];
      if (each_min(each_max(p, {2, 2, 2}), {28, 28, 28}) != p) continue;
      const Vec3 goal = Grid<const u8>{{}, morph.size}.position(node).as<float>() * 2;
      worst = std::max<double>(worst, length(forward.linear(p / 2) - goal));
    }
    EXPECT_GT(worst, 0);
    EXPECT_LT(worst, 0.03);
    return numbers(inverse);
  });
}

TEST(Morph, ResamplesAndMeasuresFolds) {
  on_every_back_end({.absolute = 1e-3}, [](Device& device) {
    const Morph stretched = morph_of([](Vec3 p) { return Vec3{0.5F * p.x, p.y, p.z}; });
    EXPECT_NEAR(smallest_jacobian(device, stretched), 0.5, 1e-4);
    EXPECT_LT(smallest_jacobian(device, morph_of([](Vec3 p) { return Vec3{std::abs(p.x - 9), p.y, p.z}; })), 0);

    const Warp warp = atlas_to_image(device, stretched, stretched.image);
    const auto ramp = [](Int3 p) { return p.x + 100 * p.y; };
    const Image<float> linear =
        resample_warped(paint<float>(device, stretched.image, ramp), stretched.atlas, warp.map());
    EXPECT_NEAR(value_at(linear, {11, 3, 4}), 306.5, 1e-2);
    EXPECT_EQ(value_at(resample_warped_nearest(paint<i32>(device, stretched.image, ramp), stretched.atlas, warp.map()),
                       {8, 3, 4}),
              305);
    EXPECT_EQ(
        value_at(resample_warped_nearest(paint<float>(device, stretched.image, ramp), stretched.atlas, warp.map()),
                 {8, 3, 4}),
        305);
    return std::vector<double>{value_at(linear, {10, 3, 4})};
  });
}

TEST(FoldGuard, LeavesEveryCornerPositive) {
  on_every_back_end({.absolute = 1e-3, .outlier_share = 0.05}, [](Device& device) {
    const auto least_jacobian = [&](const Image<Vec3>& displacement) {
      Morph morph{
          .image = displacement.geometry, .atlas = displacement.geometry, .size = displacement.size(), .spacing = 1};
      morph.position = displacement.voxels.download();
      for (int node = 0; node < displacement.count(); ++node)
        morph.position[node] += displacement.grid().position(node).as<float>();
      return smallest_jacobian(device, morph);
    };
    Image<Vec3> step = paint<Vec3>(device, grid_of({9, 9, 9}), [](Int3 p) {
      return p == Int3{4, 4, 4} ? Vec3{1.6F, 0.4F, 0} : (p == Int3{1, 7, 1} ? Vec3{0.2F, 0, 0} : Vec3{});
    });
    EXPECT_LT(least_jacobian(step), 0);
    const Image<Vec3> eased = refined_without_folds(step);
    EXPECT_GT(least_jacobian(eased), 0);

    hold_back_from_folding(Image<Vec3>(device, step.geometry, Vec3{}), step);
    EXPECT_GT(least_jacobian(step), 0.1);
    EXPECT_GT(value_at(step, {4, 4, 4}).x, 0.3);
    EXPECT_EQ(value_at(step, {1, 7, 1}).x, 0.2F);
    return numbers(eased.voxels.download());
  });
}

TEST(AffineToAtlas, RecoversATurnedHeadWithOrWithoutItsSkull) {
  const Affined truth = Affined::rotation(normalized(Vec3d{2, 1, -1}) * (pi / 6)) *
                        Affined::scaling({1.1, 1.02, 1.06}) * Affined::translation({12, -15, 10});
  const auto fitted = [&](Device& device, bool with_head) {
    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const AffineFit fit =
        fit_affine_to_atlas(BrainPhantom{.deformation = truth, .with_head = with_head}.scan(device), atlas);
    EXPECT_EQ(fit.with_head, with_head);
    EXPECT_LT(rms_distance(fit.matrix, truth, {-12, 15, -10}, 60), 1);
    const Image<float> prior = brain_prior(atlas, BrainPhantom::grid(), fit.matrix);
    EXPECT_NEAR(value_at(prior, voxel_at({-12, 15, -10})), 1, 0.01);
    EXPECT_EQ(value_at(prior, voxel_at({70, 15, -10})), 0);
    return numbers(std::vector{fit.matrix.x * 60, fit.matrix.y * 60, fit.matrix.z * 60, fit.matrix.offset});
  };
  on_every_back_end({.absolute = 0.1}, [&](Device& device) { return fitted(device, true); });
  fitted(cpu(), false);
}

TEST(AtlasNormalization, FlattensWhiteMatterAndHonoursManualPoints) {
  on_every_back_end({.absolute = 0.5}, [](Device& device) {
    const Image<float> scan = BrainPhantom{.bias = 0.4, .noise = 0}.scan(device);
    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const Int3 low = voxel_at({-30, 15, -15});
    const Int3 high = voxel_at({-25, 0, 30});
    EXPECT_GT(value_at(scan, high) - value_at(scan, low), 18);
    const auto result =
        normalize_to_atlas(scan, atlas, Warp::linear({}), {.kept_share = 0.6, .keep_control_points = true});
    EXPECT_NEAR(value_at(result.image, low), 110, 3);
    EXPECT_NEAR(value_at(result.image, high), 110, 3);
    EXPECT_EQ(value_at(result.control_labels.at(2), voxel_at({-36, 18, 6})), 2);
    EXPECT_EQ(value_at(result.control_labels.at(2), voxel_at({-54, 0, 6})), 0);

    const Int3 grey = voxel_at({-54, 0, 6});
    const auto manual =
        normalize_to_atlas(scan, atlas, Warp::linear({}), {.manual_points = {grey}, .manual_points_only = true});
    EXPECT_NEAR(value_at(manual.image, grey), 110, 2);
    return numbers(result.image.voxels.download());
  });
}

TEST(WarpAndLabel, FollowABentBrainWithLargeVentricles) {
  const BrainPhantom phantom{.deformation = bent, .ventricle_size = 1.4, .with_lesion = true};
  on_every_back_end({.outlier_share = 0.002}, [&](Device& device) {
    const Image<float> scan = phantom.scan(device);
    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const Morph morph = fit_warp_to_atlas(scan, atlas, {}).morph;
    EXPECT_GT(smallest_jacobian(device, morph), 0);

    const Warp to_atlas = image_to_atlas(device, morph, scan.geometry);
    const auto truth = phantom.labels(device).voxels.download();
    const Image<i32> unbent = BrainPhantom{}.labels(device);
    const auto carried = resample_warped_nearest(unbent, scan.geometry, to_atlas.map()).voxels.download();
    // The stiff tissue around them lets the warp take the ventricles only part of the way; labelling does the rest.
    EXPECT_GT(dice(carried, truth, 4), dice(unbent.voxels.download(), truth, 4) + 0.15);
    for (const int label : {10, 49, 8}) EXPECT_GT(dice(carried, truth, label), 0.75) << label;

    const Warp to_scan = atlas_to_image(device, morph, scan.geometry);
    IntensityModel model(atlas, scan, to_scan.map(atlas.cell_to_voxel()));
    model.fit_structures(to_scan.map(atlas.cell_to_voxel()), 4);
    EXPECT_NEAR(model.white_level(), 110, 2);
    auto labels = label_by_atlas(scan, atlas, to_atlas, model, {}).labels.voxels.download();
    for (const int label : {2, 41, 3, 42, 4, 43, 10, 49, 8, 47}) EXPECT_GT(dice(labels, truth, label), 0.9) << label;
    const auto planted = static_cast<double>(std::ranges::count(truth, 78) + std::ranges::count(truth, 79));
    EXPECT_NEAR(static_cast<double>(std::ranges::count(labels, 77)), planted, 0.25 * planted);
    return numbers(labels);
  });
}

TEST(Labelling, AConfidentSecondOpinionSettlesWhatTheIntensitiesCannot) {
  on_every_back_end({.absolute = 1e-3}, [](Device& device) {
    const Image<float> scan = BrainPhantom{}.scan(device);
    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const Warp identity = Warp::linear({});
    IntensityModel model(atlas, scan, identity.map(atlas.cell_to_voxel()));
    model.fit_contrast(identity.map(atlas.cell_to_voxel()), 3);
    const Int3 cortex = voxel_at({-54, 0, 6});
    const auto labelled = [&](float confidence) {
      const SecondOpinion opinion{paint<i32>(device, scan.geometry, [](Int3) { return 42; }),
                                  {device, scan.geometry, confidence}};
      return label_by_atlas(scan, atlas, identity, model, {}, opinion, true);
    };
    const Labelling doubting = labelled(0.5F);
    EXPECT_EQ(value_at(doubting.labels, cortex), 3);
    EXPECT_EQ(value_at(doubting.ranking.at(2), cortex), 42);
    EXPECT_GT(value_at(doubting.ranking.at(1), cortex), 0.8);
    EXPECT_EQ(value_at(labelled(1).labels, cortex), 42);
    return std::vector<double>{value_at(doubting.ranking.at(1), cortex)};
  });
}

TEST(Labelling, UnlikelyVoxelsFollowTheirSurroundings) {
  on_every_back_end({.absolute = 3}, [](Device& device) {
    const Image<float> scan = BrainPhantom{.noise = 12}.scan(device);

    const Atlas atlas = prepare_atlas(device, phantom_atlas());
    const Warp identity = Warp::linear({});
    const IntensityModel model(atlas, scan, identity.map(atlas.cell_to_voxel()));
    const auto false_lesions = [&](float unlikely_below) {
      const LabellingSettings settings{.neighbour_weight = 0, .unlikely_below = unlikely_below, .unlikely_window = 3};
      return static_cast<double>(
          std::ranges::count(label_by_atlas(scan, atlas, identity, model, settings).labels.voxels.download(), 77));
    };
    const double revisited = false_lesions(0.99F);
    EXPECT_LT(revisited, 0.5 * false_lesions(0));
    return std::vector{revisited};
  });
}

TEST(Labelling, WhiteMatterPartsPutamenFromCortex) {
  on_every_back_end({}, [](Device& device) {
    const Image<i32> row(grid_of({7, 1, 1}), Buffer<i32>(device, std::vector{3, 3, 12, 42, 51, 3, 0}));
    const auto parted = with_putamen_parted_from_cortex(row).voxels.download();
    EXPECT_EQ(parted, (std::vector{3, 2, 12, 41, 51, 3, 0}));
    return numbers(parted);
  });
}

TEST(CorpusCallosum, IsDividedInFiveAndLeavesTheFornix) {
  const Geometry grid = grid_of({60, 70, 100});
  const Affined tilt = Affined::rotation({0.2, 0.1, 0.1});
  const auto voxel_of = [&](Vec3d p) {
    return round_to_int((grid.voxel_to_scanner().inverse() * tilt)(p).as<float>());
  };
  on_every_back_end({.outlier_share = 0.001}, [&](Device& device) {
    const Affined to_upright = tilt.inverse() * grid.voxel_to_scanner();
    const Image<i32> labels = paint<i32>(device, grid, [&](Int3 voxel) {
      const Vec3d p = to_upright(voxel.as<double>());
      const double arch = 10 - p.y * p.y / 80;
      const bool callosum = std::abs(p.y) < 35 && std::abs(p.z - arch) < 3.5;
      const bool fornix = p.y > -12 && p.y < 10 && std::abs(p.z - (-5 - 0.9 * p.y)) < 2;
      return callosum || fornix || (std::abs(p.x) > 8 && length(p) < 28) ? (p.x < 0 ? 2 : 41) : 0;
    });
    const CorpusCallosum found =
        label_corpus_callosum(labels, masked(Image<float>(device, grid, 110), threshold(labels, 1)), 2.5);
    for (int part = 0; part < 5; ++part) {
      const double y = 14 * (part - 2);
      EXPECT_EQ(value_at(found.labels, voxel_of({0, y, 10 - y * y / 80})), 251 + part);
    }
    EXPECT_EQ(value_at(found.labels, voxel_of({1.5, 0, -5})), 41);
    EXPECT_EQ(value_at(found.labels, voxel_of({-5, 0, 10})), 2);
    EXPECT_NEAR(found.area_mm2, 70 * 7, 50);
    EXPECT_NEAR((found.to_upright * tilt)({0, 30, 5}).x, 0, 0.5);
    return numbers(found.labels.voxels.download());
  });
}

}  // namespace
}  // namespace gyrus::test
