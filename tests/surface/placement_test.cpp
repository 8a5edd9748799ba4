#include <gtest/gtest.h>

#include <numeric>

#include "mesh/crossing.h"
#include "mesh/enclosure.h"
#include "mesh/icosphere.h"
#include "segmentation/white_matter.h"
#include "support/back_ends.h"
#include "support/folded_cortex.h"
#include "surface/cortex_maps.h"
#include "surface/fix_topology.h"
#include "surface/place.h"
#include "surface/sample.h"
#include "surface/tessellate.h"
#include "volume/components.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

template <class Values, class Function>
double mean_of(const Values& values, const Function& function) {
  double total = 0;
  for (const auto& value : values) total += function(value);
  return total / static_cast<double>(values.size());
}

struct Reconstruction {
  std::vector<Vec3> white, pial;
  double thickness = 0;
};

/// From the scan alone, as recon-all does it. Checks all that is promised whatever the scan.
Reconstruction reconstruct(Device& device, const FoldedCortex& phantom, const Image<i32>& labels = {},
                           LabelDetail detail = LabelDetail::rough) {
  const Image<float> brain = phantom.scan(device);
  const Image<float> clean = denoise(brain);
  const Image<u8> segmented = segment_white_matter(clean, tissue_levels(clean));
  const Affined to_surface = brain.geometry.voxel_to_surface();
  const Surface rough = tessellate(largest_component(threshold(segmented, 1)), to_surface, Contacts::shared);
  const Surface start = fix_topology(rough, brain, segmented).surface;

  const Mesh mesh(device, start);
  Buffer<Vec3> white(device, start.vertices);
  const PlacementScan scan{brain, measure_cortex_intensities(mesh, white, brain, segmented), segmented, labels, -1,
                           detail};
  const auto movable = filled<u8>(device, white.size(), 1);
  smooth_without_crossing(mesh, white, 3);
  EXPECT_TRUE(place_white(mesh, white, movable, scan, WhiteStart::rough));
  EXPECT_TRUE(place_white(mesh, white, movable, scan, WhiteStart::placed));
  Buffer<Vec3> pial = white.clone();
  EXPECT_TRUE(place_pial(mesh, pial, white, movable, scan));

  EXPECT_EQ(count_crossing_vertices(mesh, white), 0);
  EXPECT_EQ(count_crossing_vertices(mesh, pial), 0);
  const auto inside = [&](const Buffer<Vec3>& points) {
    return enclosed_voxels(mesh.faces, points, brain.geometry, to_surface.inverse());
  };
  EXPECT_EQ(measure_mask(without(inside(white), inside(pial))).voxels, 0);
  return {white.download(), pial.download(),
          mean_of(cortical_thickness(mesh, white, pial, 5).download(), std::identity{})};
}

TEST(Placement, ThicknessBiasIsUnderATenthOfAMillimetre) {
  for (const FoldedCortex& phantom :
       {FoldedCortex{.thickness = 1.5F}, FoldedCortex{.thickness = 2, .gap = 0.5F},
        FoldedCortex{.thickness = 2.5F, .gap = 3}, FoldedCortex{.thickness = 3, .gap = 1, .grey = 80, .fluid = 36},
        FoldedCortex{.thickness = 4, .grey = 60, .fluid = 20}}) {
    SCOPED_TRACE(phantom.thickness);
    const Reconstruction found = reconstruct(cpu(), phantom);
    const double white_bias = mean_of(found.white, [&](Vec3 p) { return phantom.height(p); });
    const double pial_bias = mean_of(found.pial, [&](Vec3 p) { return phantom.height(p) - phantom.thickness; });
    std::printf("thickness %.1f mm: bias %+.3f (white %+.3f, pial %+.3f)\n", phantom.thickness,
                found.thickness - phantom.thickness, white_bias, pial_bias);
    EXPECT_NEAR(found.thickness, phantom.thickness, 0.1);
    EXPECT_LT(mean_of(found.white, [&](Vec3 p) { return std::abs(phantom.height(p)); }), 0.2);
    EXPECT_LT(mean_of(found.pial, [&](Vec3 p) { return std::abs(phantom.height(p) - phantom.thickness); }), 0.2);
  }
}

Image<i32> true_labels(Device& device, const FoldedCortex& phantom) {
  const Geometry grid = grid_of({FoldedCortex::voxels, FoldedCortex::voxels, FoldedCortex::voxels});
  return paint<i32>(device, grid, [&, to_surface = grid.voxel_to_surface().as<float>()](Int3 voxel) {
    const float height = phantom.height(to_surface(voxel.as<float>()));
    return height < 0 ? 2 : (height < phantom.thickness ? 3 : 0);
  });
}

TEST(Placement, FineLabelsLeaveTheBiasUnderATenthOfAMillimetre) {
  for (const FoldedCortex& phantom :
       {FoldedCortex{.thickness = 1.5F}, FoldedCortex{.thickness = 2, .gap = 0.5F},
        FoldedCortex{.thickness = 2.5F, .gap = 3}, FoldedCortex{.thickness = 3, .gap = 1, .grey = 80, .fluid = 36},
        FoldedCortex{.thickness = 4, .grey = 60, .fluid = 20}}) {
    const double thickness = reconstruct(cpu(), phantom, true_labels(cpu(), phantom), LabelDetail::fine).thickness;
    std::printf("thickness %.1f mm, with labels: bias %+.3f\n", phantom.thickness, thickness - phantom.thickness);
    EXPECT_NEAR(thickness, phantom.thickness, 0.1);
  }
}

TEST(Placement, TheScanAndNotTheLabelsSetsTheThickness) {
  const FoldedCortex thinned{.thickness = 2.2F, .gap = 2.1F};
  on_every_back_end({.absolute = 0.01}, [&](Device& device) {
    // The labels are those of the same gyri with 0.3 mm more cortex.
    const double thickness = reconstruct(device, thinned, true_labels(device, {}), LabelDetail::fine).thickness;
    EXPECT_NEAR(thickness, thinned.thickness, 0.1);
    return std::vector{thickness};
  });
}

TEST(Placement, TheEdgeOfBrightCortexIsNotTakenForTheWhiteBorder) {
  const FoldedCortex phantom{.gap = 3, .noise = 1, .grey = 100};
  const Image<float> brain = phantom.scan(cpu());
  const Surface start = tessellate(threshold(brain, 90), brain.geometry.voxel_to_surface(), Contacts::parted);
  const Mesh mesh(cpu(), start);
  Buffer<Vec3> white(cpu(), start.vertices);
  smooth_without_crossing(mesh, white, 3);
  const auto mean_height = [&] { return mean_of(white.download(), [&](Vec3 p) { return phantom.height(p); }); };
  EXPECT_GT(mean_height(), 1.5);
  const Image<u8> no_white;
  const Image<i32> no_labels;
  const PlacementScan scan{brain, {.white = 110, .grey = 80, .fluid = 30}, no_white, no_labels};
  place_white(mesh, white, filled<u8>(cpu(), white.size(), 1), scan, WhiteStart::rough);
  EXPECT_NEAR(mean_height(), 0, 0.6);
}

TEST(Placement, DuraStaysOutside) {
  const FoldedCortex phantom{.with_dura = true};
  on_every_back_end({.absolute = 0.01}, [&](Device& device) {
    // Labels that call the dura cortex, so that intensity must decide.
    const Image<i32> labels(device, grid_of({FoldedCortex::voxels, FoldedCortex::voxels, FoldedCortex::voxels}), 3);
    const Reconstruction found = reconstruct(device, phantom, labels);
    float highest = 0;
    for (const Vec3 p : found.pial) highest = std::max(highest, phantom.height(p) - phantom.thickness);
    EXPECT_LT(highest, 0.8);
    return std::vector{found.thickness};
  });
}

/// A sphere whose cap is pushed down through its other side.
std::vector<Vec3> dented(std::vector<Vec3> points, float depth) {
  for (Vec3& p : points) p.z -= p.z > 0 ? depth * std::exp(-(p.x * p.x + p.y * p.y) / 18) : 0;
  return points;
}

TEST(Crossings, AreFoundPreventedAndRemoved) {
  const Surface ball = icosphere(4, 10);
  on_every_back_end({.absolute = 1e-3, .outlier_share = 0.05}, [&](Device& device) {
    const Mesh mesh(device, ball);
    const Buffer<Vec3> from(device, ball.vertices);
    EXPECT_EQ(count_crossing_vertices(mesh, Buffer<Vec3>(device, dented(ball.vertices, 19))), 0);
    Buffer<Vec3> through(device, dented(ball.vertices, 22));
    EXPECT_GT(count_crossing_vertices(mesh, through), 10);

    Buffer<Vec3> unmoved = through.clone();
    EXPECT_FALSE(CrossingGuard(mesh).restrain(through, unmoved));
    Buffer<Vec3> guarded = through.clone();
    EXPECT_TRUE(CrossingGuard(mesh).restrain(from, guarded));
    EXPECT_EQ(count_crossing_vertices(mesh, guarded), 0);
    EXPECT_EQ(remove_crossings(mesh, through), 0);
    EXPECT_EQ(count_crossing_vertices(mesh, through), 0);
    return numbers(guarded.download());
  });
}

TEST(Crossings, AnObstacleIsNotEntered) {
  const Surface ball = icosphere(4, 10);
  const Mesh mesh(cpu(), ball);
  const Buffer<Vec3> obstacle(cpu(), icosphere(4, 9).vertices);
  Buffer<Vec3> moved(cpu(), dented(ball.vertices, 1.3F));
  CrossingGuard(mesh, obstacle).restrain(Buffer<Vec3>(cpu(), ball.vertices), moved);
  float lowest = 10;
  for (const Vec3 p : moved.download()) lowest = std::min(lowest, length(p));
  EXPECT_GT(lowest, 8.98);
  EXPECT_LT(lowest, 9.5);
}

TEST(CortexMaps, MeasureAShell) {
  const Surface inner = icosphere(4, 10);
  on_every_back_end({.absolute = 1e-3}, [&](Device& device) {
    const Mesh mesh(device, inner);
    const Buffer<Vec3> white(device, inner.vertices);
    // Turned, so that a vertex's partner is not its nearest point.
    Buffer<Vec3> pial(device, icosphere(4, 13).vertices);
    const std::vector<float> volumes = vertex_volumes(mesh, white, pial).download();
    EXPECT_NEAR(std::accumulate(volumes.begin(), volumes.end(), 0.0), 4 * pi / 3 * (2197 - 1000), 15);
    transform_points(device, pial, Affine::rotation({0.2F, 0, 0}));
    const std::vector<float> thickness = cortical_thickness(mesh, white, pial, 5).download();
    for (const float value : thickness) EXPECT_NEAR(value, 3, 0.02);
    EXPECT_EQ(cortical_thickness(mesh, white, pial, 2).download_one(), 2);
    return numbers(thickness);
  });
}

TEST(CortexMaps, TheMedialWallIsWhereNoCortexLiesOutside) {
  const Surface ball = icosphere(5, 20);
  const Geometry grid = grid_of({56, 56, 56});
  on_every_back_end({}, [&](Device& device) {
    const Image<i32> labels = paint<i32>(device, grid, [&](Int3 voxel) {
      const Vec3d p = grid.voxel_to_surface()(voxel.as<double>());
      const bool inside = length(p) < 20;
      if (p.x > 12) return inside ? 10 : 14;
      if (inside) return length(p + Vec3d{18, 0, 0}) < 3 ? 4 : 2;
      return p.x > 0 && p.z < -8 ? 17 : 3;
    });
    const Mesh mesh(device, ball);
    const Buffer<Vec3> points(device, ball.vertices);
    const std::vector<u8> cortex = find_cortex(mesh, points, labels, -1, Limbic::left_out);
    const std::vector<u8> wider = find_cortex(mesh, points, labels, -1, Limbic::included);
    for (size_t v = 0; v < cortex.size(); ++v) {
      const Vec3 p = ball.vertices[v];
      if (std::abs(p.x - 12) < 2.5 || std::abs(p.x) < 2.5 || std::abs(p.z + 8) < 2.5) continue;
      EXPECT_EQ(wider[v] != 0, p.x < 12);
      EXPECT_EQ(cortex[v] != 0, p.x < 0 || (p.x < 12 && p.z > -8));
    }
    return numbers(cortex);
  });
}

}  // namespace
}  // namespace gyrus::test
