#include "surface/parcellation.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "stats/region_table.h"
#include "support/back_ends.h"
#include "support/mesh_phantoms.h"
#include "surface/region_places.h"
#include "surface/sphere.h"
#include "surface/sphere_registration.h"
#include "surface/unfold.h"

namespace gyrus::test {
namespace {

FoldingMaps folding_at(const std::vector<Vec3>& points) {
  FoldingMaps maps;
  for (const Vec3 point : points) maps.sulc.push_back(fold_pattern(normalized(point)));
  maps.curv = maps.sulc;
  return maps;
}

double mean_gap(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  double total = 0;
  for (size_t i = 0; i < a.size(); ++i) total += length(a[i] - b[i]);
  return total / static_cast<double>(a.size());
}

TEST(SphereRegistration, UndoesALargeTurnAndAWarp) {
  on_every_back_end({.absolute = 0.3}, [](Device& device) {
    const std::vector<Vec3> truth = icosphere(5).vertices;
    Surface sphere = icosphere(5);
    for (Vec3& point : sphere.vertices) {
      point = normalized(point + Vec3{std::sin(point.y / 40), std::sin(point.z / 50), std::cos(point.x / 45)} * 6.F) *
              100.F;
    }
    EXPECT_GT(mean_gap(sphere.vertices, truth), 5);
    for (Vec3& point : sphere.vertices) point = Affine::rotation({1, -1.2F, 0.8F})(point);
    const SphereRegistration result =
        register_sphere(device, sphere, folding_at(truth), folding_at(icosphere(atlas_order).vertices), {});
    EXPECT_NEAR(result.degrees, 100.6, 5);
    EXPECT_GT(result.final_correlation, std::max(result.rigid_correlation, 0.99));
    EXPECT_LT(mean_gap(result.points, truth), 2);
    EXPECT_TRUE(folded_on_sphere(sphere.faces, result.points).empty());
    return numbers(result.points);
  });
}

TEST(SphereRegistration, PlacesAndTheWallUndoWhatAPoorSphereAddsWhereNoFoldTells) {
  const auto brain_at = [](const std::vector<Vec3>& points, const Affine& pose) {
    FoldingMaps maps = folding_at(points);
    for (size_t i = 0; i < points.size(); ++i) {
      // The north has no folds.
      maps.curv[i] = maps.sulc[i] *= std::clamp(-points[i].z / 20, 0.F, 1.F);
      maps.places.push_back(pose(points[i]));
      maps.cortex.push_back(points[i].x < 80 ? 1 : 0);
    }
    return maps;
  };
  on_every_back_end({.absolute = 0.3}, [&](Device& device) {
    const std::vector<Vec3> truth = icosphere(5).vertices;
    Surface sphere = icosphere(5);
    for (Vec3& point : sphere.vertices)
      point = normalized(point + Vec3{std::sin(point.y / 30), std::cos(point.x / 25), 0} * 9.F) * 100.F;
    FoldingMaps own = brain_at(truth, Affine::translation({5, 0, 9}) * Affine::scaling({0.6F, 0.6F, 0.6F}));
    const FoldingMaps target = brain_at(icosphere(atlas_order).vertices, {});
    const SphereRegistration result = register_sphere(device, sphere, own, target, {});
    EXPECT_LT(mean_gap(result.points, truth), 2.5);
    own.places.clear();
    EXPECT_GT(mean_gap(register_sphere(device, sphere, own, target, {}).points, truth), 4);
    return numbers(result.points);
  });
}

TEST(RegionPlaces, ASwappedOrMissingRegionIsFoundInAnyPose) {
  const std::vector<Vec3> average = icosphere(4, 60).vertices;
  std::vector<Vec3> own;
  std::vector<i32> octants;
  for (const Vec3 p : average) {
    own.push_back((Affine::rotation({0.5F, 0, 1}) * Affine::scaling({0.8F, 1, 0.7F}))(p));
    octants.push_back(1 + (p.x > 0 ? 1 : 0) + (p.y > 0 ? 2 : 0) + (p.z > 0 ? 4 : 0));
  }
  std::vector<i32> regions = octants;
  const auto worst = [&] { return most_stray_region({own, regions}, {average, octants}); };
  EXPECT_EQ(worst().share, 0);
  for (size_t i = 0; i < regions.size(); ++i) regions[i] = average[i].z > 50 && octants[i] == 8 ? 1 : octants[i];
  EXPECT_EQ(worst().region, 1);
  EXPECT_GT(worst().share, 0.1);
  std::ranges::replace(regions, 3, 4);
  EXPECT_EQ(worst().region, 3);
  EXPECT_TRUE(worst().is_missing);
}

TEST(SphereRegistration, UnfoldsLocallyWhereItCan) {
  const Surface sphere = icosphere(3);
  std::vector<Vec3> goal = sphere.vertices;
  goal[300] = normalized(goal[300] + Vec3{25, 25, 25}) * 100.F;
  ASSERT_FALSE(folded_on_sphere(sphere.faces, goal).empty());
  const std::vector<Vec3> nudged = unfolded_between(sphere.faces, sphere.vertices, goal);
  EXPECT_TRUE(folded_on_sphere(sphere.faces, nudged).empty());
  EXPECT_LT(mean_gap(nudged, goal), 0.2);

  // A patch that is turned over is too much for nudging, but the far side must not suffer for it.
  for (size_t i = 0; i < goal.size(); ++i) {
    const Vec3 point = sphere.vertices[i];
    goal[i] =
        normalized(point.z > 94 ? Vec3{-point.x, point.y, point.z} : point + Vec3{0, std::sin(point.x / 30), 0} * 5.F) *
        100.F;
  }
  const std::vector<Vec3> straightened = unfolded_between(sphere.faces, sphere.vertices, goal);
  EXPECT_TRUE(folded_on_sphere(sphere.faces, straightened).empty());
  EXPECT_EQ(straightened[7], goal[7]);

  for (Vec3& point : goal) point.x = -point.x;
  EXPECT_TRUE(folded_on_sphere(sphere.faces, unfolded_between(sphere.faces, sphere.vertices, goal)).empty());
}

TEST(Parcellation, BordersFollowTheAtlasAndSettleInSulci) {
  const ColourTable table{"", {{0, "unknown"}, {1, "north"}, {2, "south"}}};
  const Surface sphere = icosphere(atlas_order);
  std::vector<i32> example;
  for (const Vec3 point : sphere.vertices) example.push_back(point.x > 90 ? -1 : (point.z > 0 ? 1 : 2));
  const RegionAtlas atlas = train_region_atlas(cpu(), {example}, table, 3);

  on_every_back_end({.outlier_share = 0.001}, [&](Device& device) {
    const Mesh mesh(device, sphere);
    // A sulcus runs 2.5 mm north of the atlas's border.
    std::vector<float> curvature;
    for (const Vec3 point : sphere.vertices) curvature.push_back(0.5F * std::exp(-square(point.z - 2.5F)));
    const Buffer<float> sulcus(device, curvature);
    const std::vector<i32> free = parcellate(mesh, sphere.vertices, sulcus, {}, atlas);
    const std::vector<i32> forced = parcellate(mesh, sphere.vertices, sulcus, std::vector<u8>(free.size(), 1), atlas);
    int wrong = 0, moved = 0, between = 0;
    for (size_t i = 0; i < free.size(); ++i) {
      const Vec3 point = sphere.vertices[i];
      const bool clear = std::abs(point.x - 90) > 2 && std::abs(point.z) > 4;
      wrong += (clear && free[i] != example[i]) || forced[i] < 1 ? 1 : 0;
      if (point.x > 80 || point.z <= 0 || point.z > 1.5F) continue;
      ++between;
      moved += free[i] == 2 ? 1 : 0;
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_GT(moved, 0.8 * between);
    return numbers(free);
  });
}

TEST(RegionTable, AddsUpByRegion) {
  const Annotation annotation{{2, 2, 0, -1}, {"", {{0, "unknown"}, {1, "empty"}, {2, "two words"}}}};
  const auto rows = rows_by_region(
      annotation, {{100, 250, 2, -0.25F, 0}, {300, 750, 3, 0.5F, 0.25F}, {1, 1, 1, 1, 1}, {1, 1, 1, 1, 1}});
  // Folding: 100 * 0.5 * 0.5 / 4 pi. Intrinsic curvature: 300 * 0.25 / 4 pi.
  EXPECT_EQ(join(split(region_table_rows(rows)), " "), "two_words 2 400 1000 2.500 0.500 87.500 37.500 2 6.0");
}

}  // namespace
}  // namespace gyrus::test
