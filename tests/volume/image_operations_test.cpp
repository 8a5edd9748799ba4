#include <gtest/gtest.h>

#include "compute/random.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "volume/arithmetic.h"
#include "volume/components.h"
#include "volume/conform.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"
#include "volume/volume.h"

namespace gyrus::test {
namespace {

float ramp(Vec3 p) { return 3 + p.x + 2 * p.y - 0.5F * p.z; }

Mask marks(Device& device, const Geometry& grid, const std::vector<Int3>& voxels) {
  return paint<u8>(device, grid, [&](Int3 p) { return std::ranges::count(voxels, p); });
}

TEST(Volume, EveryConversionRoundsAndClamps) {
  const Geometry row = grid_of({5, 1, 1});
  const std::array<Volume::Voxels, 4> stored{std::vector<u8>{0, 1, 2, 3, 255}, std::vector<i16>{-3, 1, 2, 3, 300},
                                             std::vector<i32>{-3, 1, 2, 3, 70000},
                                             std::vector<float>{-2.5F, 0.5F, 2.4F, 2.5F, 70000}};
  on_every_back_end({}, [&](Device& device) {
    std::vector<double> all;
    for (const auto& voxels : stored) {
      const Volume volume{row, 1, voxels};
      for (const VoxelType type : {VoxelType::uchar, VoxelType::int16, VoxelType::int32, VoxelType::float32}) {
        EXPECT_EQ(to_volume(to_image<u8>(device, volume), type).as_floats(), (std::vector<float>{0, 1, 2, 3, 255}));
        for (const float value : to_volume(to_image<i32>(device, volume), type).as_floats()) all.push_back(value);
        for (const float value : to_volume(to_image<float>(device, volume), type).as_floats()) all.push_back(value);
      }
    }
    EXPECT_EQ(to_volume(to_image<float>(device, {row, 1, stored[3]}), VoxelType::int16).as_floats(),
              (std::vector<float>{-3, 1, 2, 3, 32767}));
    return all;
  });
}

TEST(Resample, KeepsALinearRampUnderRotation) {
  on_every_back_end({1e-3}, [](Device& device) {
    const auto source = paint<float>(device, grid_of({30, 32, 34}), [](Int3 p) { return ramp(p.as<float>()); });
    const Affined to_source = Affined::translation({13, 14, 15}) * Affined::rotation({0.2, -0.3, 0.4});
    const Geometry target = grid_of({4, 4, 4});
    const auto linear = resample_linear(source, target, to_source);
    const auto cubic = resample_cubic(source, target, to_source);
    const Vec3 place = to_source({1, 2, 3}).as<float>();
    EXPECT_NEAR(value_at(linear, {1, 2, 3}), ramp(place), 1e-3);
    EXPECT_NEAR(value_at(cubic, {1, 2, 3}), ramp(place), 1e-2);
    EXPECT_EQ(value_at(resample_nearest(source, target, to_source), {1, 2, 3}), ramp(round_to_int(place).as<float>()));
    EXPECT_EQ(value_at(resample_linear(source, target, Affined::translation({-9, 0, 0})), {0, 0, 0}), 0);
    return numbers(cubic.voxels.download());
  });
}

TEST(Resample, CropsAndCoarseGridsStayInPlace) {
  on_every_back_end({1e-4}, [](Device& device) {
    const auto image = paint<float>(device, grid_of({9, 10, 11}, 0.7), [](Int3 p) { return ramp(p.as<float>()); });
    const auto coarse = coarsen(image, 2);
    EXPECT_EQ(coarse.size(), (Int3{5, 5, 6}));
    EXPECT_NEAR(value_at(resample_linear(coarse, image.geometry), {3, 4, 5}), ramp({3, 4, 5}), 1e-3);
    const auto restored = resample_nearest(crop(convert<i32>(image), {{2, -1, 4}, {7, 8, 9}}), image.geometry);
    EXPECT_EQ(value_at(restored, {3, 4, 6}), ramp({3, 4, 6}));
    EXPECT_EQ(value_at(restored, {1, 4, 6}), 0);
    EXPECT_EQ(value_at(crop(convert<u8>(image), {{3, 4, 6}, {4, 5, 7}}), {}), ramp({3, 4, 6}));
    return numbers(coarse.voxels.download());
  });
}

TEST(Filter, APointSpreadsIntoAGaussianAndAConstantStays) {
  Geometry grid = grid_of({41, 43, 21});
  grid.voxel_size = {1, 1, 2};
  on_every_back_end({1e-6}, [&](Device& device) {
    const auto blurred = gaussian_blur(convert<float>(marks(device, grid, {{20, 21, 10}})), 3);
    const float peak = value_at(blurred, {20, 21, 10});
    EXPECT_NEAR(value_at(blurred, {23, 21, 10}) / peak, std::exp(-0.5), 1e-4);
    EXPECT_NEAR(value_at(blurred, {20, 18, 13}) / peak, std::exp(-2.5), 1e-4);
    EXPECT_NEAR(mean_value(blurred) * blurred.count(), 1, 1e-4);
    EXPECT_NEAR(value_at(gaussian_blur(Image<Vec3>(device, grid, {1, 2, 3}), 9), {0, 42, 0}).z, 3, 1e-4);
    return numbers(blurred.voxels.download());
  });
}

TEST(Morphology, DistancesAreExactAndBallsHaveTheirNeighbours) {
  Geometry grid = grid_of({37, 35, 9});
  on_every_back_end({1e-5}, [&](Device& device) {
    const Mask point = marks(device, grid_of({7, 7, 7}), {{3, 3, 3}});
    EXPECT_EQ(measure_mask(dilate(point, 1)).voxels, 7);
    EXPECT_EQ(measure_mask(dilate(point, 1.5)).voxels, 19);
    EXPECT_EQ(measure_mask(dilate(point, 1.8)).voxels, 27);
    EXPECT_EQ(closed(point, 1.8).voxels.download(), point.voxels.download());
    grid.voxel_size = {1, 0.5, 2};
    const auto distances = distance_to(marks(device, grid, {{5, 6, 2}, {30, 30, 8}}), 12);
    EXPECT_NEAR(value_at(distances, {8, 14, 2}), 5, 1e-5);
    EXPECT_NEAR(value_at(distances, {30, 30, 3}), 10, 1e-5);
    EXPECT_NEAR(value_at(distances, {36, 0, 0}), 12, 1e-5);
    return numbers(distances.voxels.download());
  });
}

/// Spreads the lowest index until nothing changes.
std::vector<i32> components_by_flooding(const std::vector<u8>& values, Int3 size, int most_steps) {
  const Grid<u8> grid{{}, size};
  std::vector<i32> roots(values.size());
  for (int i = 0; i < std::ssize(values); ++i) roots[i] = values[i] != 0 ? i : -1;
  for (bool changed = true; std::exchange(changed, false);) {
    for (int i = 0; i < std::ssize(values) * 27; ++i) {
      const Int3 step{i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
      const Int3 p = grid.position(i / 27) + step;
      if (dot(step, step) > most_steps || !grid.contains(p) || values[grid.index(p)] != values[i / 27] ||
          roots[grid.index(p)] >= roots[i / 27])
        continue;
      roots[i / 27] = roots[grid.index(p)];
      changed = true;
    }
  }
  return roots;
}

TEST(Components, MatchAFloodFillAtEveryConnectivity) {
  const Geometry grid = grid_of({13, 11, 9});
  std::vector<u8> values(grid.voxel_count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = random_bits(5, i) % 7 < 3 ? 1 + random_bits(6, i) % 2 : 0;
  on_every_back_end({}, [&](Device& device) {
    const Image<u8> image(grid, Buffer<u8>(device, values));
    EXPECT_EQ(connected_components(image).voxels.download(), components_by_flooding(values, grid.size, 1));
    EXPECT_EQ(connected_components(image, Connectivity::edges).voxels.download(),
              components_by_flooding(values, grid.size, 2));
    EXPECT_EQ(connected_components(image, Connectivity::corners).voxels.download(),
              components_by_flooding(values, grid.size, 3));
    return numbers(component_sizes(connected_components(image)).download());
  });
}

TEST(Masks, AHollowCubeIsFilledAndMeasured) {
  const Geometry grid = grid_of({12, 12, 12});
  on_every_back_end({}, [&](Device& device) {
    const auto rings = paint<i32>(
        device, grid, [](Int3 p) { return std::max({std::abs(p.x - 4), std::abs(p.y - 5), std::abs(p.z - 6)}); });
    const Mask shell = where_labels(rings, {2, 3});
    const Mask solid = fill_holes(largest_component(either(shell, marks(device, grid, {{11, 11, 11}}))));
    const MaskExtent extent = measure_mask(solid);
    EXPECT_EQ(extent.voxels, 343);
    EXPECT_EQ(extent.box.low, (Int3{1, 2, 3}));
    EXPECT_EQ(extent.box.high, (Int3{8, 9, 10}));
    EXPECT_EQ(extent.centroid, (Vec3d{4, 5, 6}));
    EXPECT_EQ(without(solid, shell).voxels.download(), threshold(rings, 0, 1).voxels.download());
    EXPECT_EQ(measure_mask(threshold(masked(rings, shell, -1), 0)).voxels, 343 - 27);
    EXPECT_EQ(measure_mask(threshold(masked(solid, shell), 1)).voxels, 343 - 27);
    EXPECT_EQ(mean_value(masked(convert<float>(rings), shell, 9.F), without(solid, shell)), 9);
    return numbers(solid.voxels.download());
  });
}

TEST(Conform, TheCubeFollowsFreeSurfersRule) {
  EXPECT_EQ(conformed_geometry(grid_of({176, 281, 200})).size.x, 256);
  EXPECT_EQ(conformed_geometry(grid_of({176, 282, 200})).size.x, 282);
  EXPECT_EQ(conformed_geometry(grid_of({176, 282, 200}), {.always_256 = true}).size.x, 256);
  EXPECT_EQ(conformed_geometry(grid_of({320, 320, 256}, 0.7), {.voxel_mm = 0.7}).size.x, 320);
}

TEST(Conform, AFewVeryBrightVoxelsDoNotDarkenTheRest) {
  on_every_back_end({1, 0}, [](Device& device) {
    const auto image = paint<float>(device, grid_of({100, 20, 20}), [](Int3 p) {
      return p == Int3{5, 5, 5} ? 1e9F : (p == Int3{6, 5, 5} ? NAN : 10.F * p.x);
    });
    const auto bytes = scale_to_bytes(image);
    EXPECT_NEAR(value_at(bytes, {50, 1, 1}), 129, 1);
    EXPECT_EQ(value_at(bytes, {5, 5, 5}), 255);
    EXPECT_EQ(value_at(bytes, {6, 5, 5}), 0);
    return numbers(bytes.voxels.download());
  });
}

}  // namespace
}  // namespace gyrus::test
