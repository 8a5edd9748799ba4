#include <gtest/gtest.h>

#include <numeric>

#include "mesh/curvature.h"
#include "mesh/enclosure.h"
#include "mesh/geodesics.h"
#include "mesh/point_grid.h"
#include "mesh/topology.h"
#include "support/back_ends.h"
#include "support/mesh_phantoms.h"
#include "support/phantoms.h"
#include "volume/mask.h"

namespace gyrus::test {
namespace {

TEST(Icosphere, HasFsaveragesNumbering) {
  const Surface five = icosphere(5);
  ASSERT_EQ(five.vertices.size(), 10242U);
  EXPECT_EQ(five.faces[0], (Int3{0, 2564, 2562}));
  EXPECT_EQ(five.faces[5131], (Int3{2567, 647, 2570}));
  EXPECT_LT(length(five.vertices[13] - Vec3{-26.29F, 80.90F, 52.57F}), 0.02);
  EXPECT_EQ(icosphere(7).faces[81931], (Int3{40967, 10247, 40970}));
}

TEST(MeshTopology, CountsHandlesAndPieces) {
  const Surface ring = torus(20, 5);
  EXPECT_EQ(count_elements(ring.faces, 3200).handles(), 1);
  EXPECT_EQ(count_elements(icosphere(2).faces, 162).euler_number(), 2);
  const Pieces pieces = find_pieces(std::vector<Int3>{{0, 1, 2}, {7, 4, 5}, {5, 4, 3}}, 8);
  EXPECT_EQ(pieces.count, 2);
  EXPECT_EQ(pieces.largest, 3);
}

TEST(MeshBasics, ListsNeighboursOfAFaultyMesh) {
  on_every_back_end({}, [](Device& device) {
    // A doubled face, a reversed one, one that names a vertex twice, and a vertex without any.
    const Mesh mesh(Buffer<Int3>(device, std::vector<Int3>{{0, 1, 2}, {0, 1, 2}, {1, 2, 3}, {3, 3, 4}}), 6);
    EXPECT_EQ(mesh.neighbours.items.download(), (std::vector<i32>{1, 2, 0, 2, 3, 0, 1, 3, 1, 2, 4, 3}));
    EXPECT_EQ(mesh.faces_at.start.download(), (std::vector<i32>{0, 2, 5, 8, 10, 11, 11}));
    const Lists near = neighbourhoods(mesh, 2);
    EXPECT_EQ(near.items.download(0, near.start.download_one(1)), (std::vector<i32>{1, 2, 3}));
    Buffer<float> values(device, std::vector<float>{3, 0, 0, 8, 0, 5});
    smooth(mesh, values, 1);
    EXPECT_EQ(values.download(), (std::vector<float>{1, 2.75, 2.75, 2, 4, 5}));
    return numbers(near.items.download());
  });
}

TEST(MeshBasics, MeasuresABall) {
  on_every_back_end({.absolute = 1e-4}, [](Device& device) {
    const Surface ball = icosphere(4, 20);
    const Mesh mesh(device, ball);
    Buffer<Vec3> points(device, ball.vertices);
    const std::vector<float> areas = vertex_areas(mesh, points).download();
    EXPECT_NEAR(total_area(mesh, points) / (4 * pi * 400), 1, 0.002);
    EXPECT_NEAR(std::accumulate(areas.begin(), areas.end(), 0.), total_area(mesh, points), 0.01);
    EXPECT_NEAR(enclosed_volume(mesh, points) / (4 * pi * 8000 / 3), 1, 0.004);
    EXPECT_GT(dot(vertex_normals(mesh, points).download_one(777), ball.vertices[777] / 20.F), 0.999);
    transform_points(device, points, Affine::translation({1, 2, 3}));
    EXPECT_LT(length(bounds_of(device, points).centre() - Vec3{1, 2, 3}), 1e-4);
    smooth(mesh, points, 10);
    EXPECT_LT(total_area(mesh, points), 0.98 * 4 * pi * 400);
    return numbers(points.download());
  });
}

TEST(MeshBasics, CurvatureOfATorusIsKnown) {
  on_every_back_end({.absolute = 1e-3, .outlier_share = 0.05}, [](Device& device) {
    const Surface ring = torus(20, 8);
    const Mesh mesh(device, ring);
    const Buffer<Vec3> points(device, ring.vertices);
    constexpr int outermost = 5, innermost = 20 * 80 + 5;
    const Curvatures fitted = fit_curvatures(mesh, points);
    const Curvatures sampled = fit_sampled_curvatures(mesh, points, 2, 10);
    for (const Curvatures* found : {&fitted, &sampled}) {
      const auto [first, second] =
          principal_curvatures(found->mean.download_one(outermost), found->gaussian.download_one(outermost));
      EXPECT_NEAR(first, -1. / 8, 0.006);
      EXPECT_NEAR(second, -1. / 28, 0.003);
      EXPECT_NEAR(found->gaussian.download_one(innermost), -1. / (8 * 12), 0.001);
    }
    return numbers(fitted.mean.download());
  });
}

TEST(Geodesics, FollowARolledSheet) {
  on_every_back_end({.absolute = 1e-3, .outlier_share = 0.01}, [](Device& device) {
    const Surface roll =
        sheet(30, 30, false, [](float u, float v) { return Vec3{5 * std::cos(u / 5), 5 * std::sin(u / 5), v}; });
    const std::vector<i32> landmarks{15 * 30 + 15, 15 * 30 + 17};
    const LandmarkDistances found = distances_to_landmarks(Mesh(device, roll), Buffer<Vec3>(device, roll.vertices),
                                                           Buffer<i32>(device, landmarks), 9.5F);
    const std::vector<i32> start = found.start.download();
    const std::vector<Reached> items = found.items.download();
    std::vector<double> distances;
    for (int vertex = 0; vertex < 900; ++vertex) {
      const double along = std::hypot(vertex % 30 - 15, vertex / 30 - 15);
      const bool reached = start[vertex] < start[vertex + 1] && items[start[vertex]].vertex == 0;
      EXPECT_TRUE(reached || along == 0 || along > 8.5);
      distances.push_back(reached ? items[start[vertex]].distance : 0);
      if (reached) {
        EXPECT_NEAR(distances.back() / along, 1.04, 0.05);
      }
    }
    return distances;
  });
}

TEST(Enclosure, CentresOnTheSurfaceAreOutside) {
  on_every_back_end({}, [](Device& device) {
    // A cube from 2 to 6, whose faces, edges and corners all pass through voxel centres.
    std::vector<Vec3> corners;
    for (int k = 0; k < 8; ++k) corners.push_back(Int3{2 + 4 * (k & 1), 2 + 2 * (k & 2), 2 + (k & 4)}.as<float>());
    const Buffer<Int3> faces(device, std::vector<Int3>{{0, 2, 3},
                                                       {0, 3, 1},
                                                       {4, 5, 7},
                                                       {4, 7, 6},
                                                       {0, 1, 5},
                                                       {0, 5, 4},
                                                       {2, 6, 7},
                                                       {2, 7, 3},
                                                       {0, 4, 6},
                                                       {0, 6, 2},
                                                       {1, 3, 7},
                                                       {1, 7, 5}});
    const Buffer<Vec3> points(device, corners);
    const Mask inside = enclosed_voxels(faces, points, grid_of({9, 9, 9}), {});
    EXPECT_EQ(measure_mask(inside).voxels, 27);
    EXPECT_EQ(measure_mask(inside).box.low, (Int3{3, 3, 3}));
    // The grid's edge cuts it.
    EXPECT_EQ(measure_mask(enclosed_voxels(faces, points, grid_of({9, 9, 9}), Affined::translation({0, 4, -4}))).voxels,
              12);
    return numbers(inside.voxels.download());
  });
}

TEST(Enclosure, DistancesToABallAreSignedAndCapped) {
  on_every_back_end({.absolute = 1e-4}, [](Device& device) {
    const Surface ball = icosphere(4, 7.3F);
    const Buffer<Int3> faces(device, ball.faces);
    const Buffer<Vec3> points(device, ball.vertices);
    const Affined to_voxels = Affined::translation({12, 11.5, 12.2});
    const Mask inside = enclosed_voxels(faces, points, grid_of({24, 24, 24}), to_voxels);
    const std::vector<float> distances = signed_distances(faces, points, inside, to_voxels, 3).voxels.download();
    double worst = 0;
    for (int i = 0; i < inside.count(); ++i) {
      const double depth = 7.3 - length(inside.grid().position(i).as<double>() - to_voxels.offset);
      worst = std::max(worst, std::abs(distances[i] - std::clamp(depth, -3., 3.)));
    }
    EXPECT_LT(worst, 0.012);
    return numbers(distances);
  });
}

TEST(PointGrid, AgreesWithAnExhaustiveSearch) {
  on_every_back_end({}, [](Device& device) {
    std::vector<Vec3> points = icosphere(3).vertices;
    std::erase_if(points, [](Vec3 point) { return point.z > 50; });
    std::vector<Vec3> queries = icosphere(3).vertices;
    for (Vec3& query : queries) query = Affine::rotation({0.3F, 0.5F, 0.7F})(query);
    const std::vector<i32> nearest =
        nearest_on_sphere(device, Buffer<Vec3>(device, points), Buffer<Vec3>(device, queries)).download();
    for (size_t i = 0; i < queries.size(); ++i) {
      const auto best = std::ranges::min_element(points, {}, [&](Vec3 point) { return length(point - queries[i]); });
      EXPECT_EQ(nearest[i], best - points.begin());
    }
    return numbers(nearest);
  });
}

}  // namespace
}  // namespace gyrus::test
