#include <gtest/gtest.h>

#include "base/error.h"
#include "compute/random.h"
#include "mesh/crossing.h"
#include "mesh/enclosure.h"
#include "mesh/icosphere.h"
#include "mesh/topology.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "surface/fix_topology.h"
#include "surface/tessellate.h"
#include "volume/filter.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

int handles_of(const Surface& surface) {
  return count_elements(surface.faces, static_cast<int>(surface.vertices.size())).handles();
}

Surface surface_of(const Mask& mask) { return tessellate(mask, mask.geometry.voxel_to_surface(), Contacts::shared); }

Mask inside_of(Device& device, const Surface& surface, const Geometry& grid) {
  return enclosed_voxels(Buffer<Int3>(device, surface.faces), Buffer<Vec3>(device, surface.vertices), grid,
                         grid.voxel_to_surface().inverse());
}

void expect_clean_sphere(Device& device, const Surface& surface) {
  EXPECT_TRUE(is_sphere(surface));
  const Mesh mesh(device, surface);
  const Buffer<Vec3> points(device, surface.vertices);
  EXPECT_GT(enclosed_volume(mesh, points), 0);
  EXPECT_EQ(count_crossing_vertices(mesh, points), 0);
}

TEST(Tessellate, ABlockHasItsCornersAndVolume) {
  on_every_back_end({}, [](Device& device) {
    const Mask block = paint<u8>(device, grid_of({8, 8, 8}, 2), [](Int3 v) { return v.x < 2 && v.y < 3 && v.z >= 4; });
    const Surface surface = surface_of(block);
    EXPECT_EQ(surface.faces.size(), 4 * (6 + 8 + 12));
    EXPECT_TRUE(is_sphere(surface));
    const Buffer<Vec3> points(device, surface.vertices);
    EXPECT_NEAR(enclosed_volume(Mesh(device, surface), points), 24 * 8, 1e-3);
    EXPECT_EQ(bounds_of(device, points).low, (Vec3{5, -1, 3}));
    EXPECT_EQ(bounds_of(device, points).high, (Vec3{9, 7, 9}));
    return numbers(surface.faces);
  });
}

/// Blades of white matter on a base. Each site has either a hole through its blade, which the image shows to be
/// white, or a bridge to the next blade, which it shows to be grey. Holes lie near the blade's top and bridges near
/// the base, so that the wrong repair is often the smaller one.
struct SeededDefects {
  static constexpr int blades = 4, sites = 6, pitch = 6, site_width = 8, base = 7, top = 17;
  u64 seed;

  static Geometry grid() { return grid_of({3 + (blades + 1) * pitch, 6 + sites * site_width, top + 3}); }

  static bool truth(Int3 v) {
    const Int3 end = grid().size - Int3{4, 3, 3};
    return v.x >= 3 && v.y >= 3 && v.z >= 3 && v.x < end.x && v.y < end.y && v.z < end.z &&
           (v.z < base || (v.x - 3) % pitch < 2);
  }

  bool is_seeded(Int3 v) const {
    const int blade = (v.x - 3) / pitch;
    const int site = (v.y - 3) / site_width;
    if (v.x < 3 || v.y < 3 || blade >= blades || site >= sites) return false;
    const auto draw = [&](int which, int choices) {
      return static_cast<int>(random_bits(seed, (blade * sites + site) * 8 + which) % choices);
    };
    const bool is_hole = draw(0, 2) == 0;
    const int width = 1 + draw(1, 3);
    const int height = 1 + draw(2, 2);
    const int y = (v.y - 3) % site_width - 2 - draw(3, 2);
    const int z = v.z - (is_hole ? top - height - 1 - draw(4, 3) : base + 1 + draw(4, 3));
    return is_hole == ((v.x - 3) % pitch < 2) && y >= 0 && y < width && z >= 0 && z < height;
  }

  float intensity(Int3 v) const {
    const float plain = truth(v) ? (is_seeded(v) ? 100 : 110) : (is_seeded(v) ? 80 : 70);
    return plain + 3 * random_normal(seed, 1000 + (v.z * 64 + v.y) * 64 + v.x);
  }
};

std::vector<double> repair_seeded_defects(Device& device, u64 seed) {
  const SeededDefects phantom{seed};
  const Geometry grid = SeededDefects::grid();
  const Mask truth = paint<u8>(device, grid, SeededDefects::truth);
  const Image<u8> white =
      paint<u8>(device, grid, [&](Int3 v) { return SeededDefects::truth(v) != phantom.is_seeded(v) ? 110 : 0; });
  const Surface input = surface_of(white);
  EXPECT_EQ(handles_of(input), SeededDefects::blades * SeededDefects::sites);

  const FixedTopology fixed =
      fix_topology(input, paint<float>(device, grid, [&](Int3 v) { return phantom.intensity(v); }), white);
  expect_clean_sphere(device, fixed.surface);
  const Mask result = inside_of(device, fixed.surface, grid);
  EXPECT_EQ(measure_mask(without(both(truth, white), result)).voxels, 0) << "true white matter was cut";
  EXPECT_EQ(measure_mask(without(result, either(truth, white))).voxels, 0) << "a true sulcus was filled";

  // Every vertex that is gone or moved belongs to a defect.
  for (size_t v = 0; v < input.vertices.size(); ++v) {
    if (fixed.defect_of_vertex[v] != 0) continue;
    EXPECT_NE(std::ranges::find(fixed.surface.vertices, input.vertices[v]), fixed.surface.vertices.end());
  }
  EXPECT_GE(fixed.defect_count, handles_of(input) - 4);
  EXPECT_LT(std::ranges::count_if(fixed.defect_of_vertex, [](int defect) { return defect != 0; }),
            input.vertices.size() / 4);
  return numbers(fixed.surface.vertices);
}

TEST(FixTopology, ChoosesTheRightRepairForHundredsOfDefects) {
  for (u64 seed = 1; seed <= 15; ++seed) {
    SCOPED_TRACE(seed);
    repair_seeded_defects(cpu(), seed);
  }
}

TEST(FixTopology, AHoleBesideALesionIsFilledRatherThanTheSheetCut) {
  const Geometry grid = grid_of({24, 24, 12});
  const auto in_sheet = [](Int3 v) { return v.x >= 3 && v.x < 21 && v.y >= 3 && v.y < 21 && v.z >= 5 && v.z < 7; };
  const auto in_hole = [](Int3 v) { return v.x >= 6 && v.x < 11 && v.y >= 9 && v.y < 14; };
  const Image<u8> white = paint<u8>(cpu(), grid, [&](Int3 v) { return in_sheet(v) && !in_hole(v) ? 110 : 0; });
  const Image<float> brain = paint<float>(cpu(), grid, [&](Int3 v) { return in_sheet(v) && !in_hole(v) ? 110 : 50; });
  EXPECT_GT(fix_topology(surface_of(white), brain, white).voxels_cut, 0);
  const Image<i32> lesion = paint<i32>(cpu(), grid, [&](Int3 v) { return in_sheet(v) && in_hole(v) ? 77 : 3; });
  const FixedTopology fixed = fix_topology(surface_of(white), brain, white, lesion);
  EXPECT_EQ(fixed.voxels_cut, 0);
  EXPECT_GE(fixed.voxels_filled, 25);
}

TEST(FixTopology, AgreesAcrossBackEnds) {
  on_every_back_end({.outlier_share = 0.05}, [](Device& device) { return repair_seeded_defects(device, 0); });
}

TEST(FixTopology, MakesASphereOfAnySponge) {
  const Geometry grid = grid_of({20, 20, 20});
  for (u64 seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Image<float> noise = gaussian_blur(
        paint<float>(cpu(), grid, [&](Int3 v) { return 90 + 40 * random_normal(seed, (v.z * 20 + v.y) * 20 + v.x); }),
        0.3 + 0.25 * static_cast<double>(seed % 4));
    const Mask sponge = threshold(noise, 92 - static_cast<float>(seed % 5) * 3);
    expect_clean_sphere(cpu(), fix_topology(surface_of(sponge), noise, Image<u8>(cpu(), grid, 110)).surface);
  }
}

TEST(FixTopology, KeepsASmoothSurfaceInPlace) {
  const Geometry grid = grid_of({32, 32, 32});
  on_every_back_end({.absolute = 1e-3, .outlier_share = 0.02}, [&](Device& device) {
    const Image<float> brain(device, grid, 100);
    const Image<u8> white(device, grid, 110);
    Surface ball = icosphere(4, 11);
    EXPECT_EQ(fix_topology(ball, brain, white).surface.vertices, ball.vertices);

    for (Int3& face : ball.faces) std::swap(face.y, face.z);
    const Surface fixed = fix_topology(ball, brain, white).surface;
    expect_clean_sphere(device, fixed);
    for (const Vec3 p : fixed.vertices) EXPECT_NEAR(length(p), 11, 0.03);

    ball.faces.pop_back();
    EXPECT_THROW(fix_topology(ball, brain, white), Error);
    return numbers(fixed.vertices);
  });
}

}  // namespace
}  // namespace gyrus::test
