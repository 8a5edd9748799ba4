#include <gtest/gtest.h>

#include "base/error.h"
#include "compute/random.h"
#include "support/back_ends.h"
#include "support/mesh_phantoms.h"
#include "surface/flatten.h"
#include "surface/inflate.h"
#include "surface/patch.h"
#include "surface/quick_sphere.h"
#include "surface/sphere.h"

namespace gyrus::test {
namespace {

/// Turns edges at random, which gives a mesh very uneven valences and slivers.
void shuffle_edges(Surface& mesh, u64 seed, int attempts) {
  const auto face_with = [&](int from, int to) {
    return std::ranges::find_if(mesh.faces, [&](Int3 f) {
      return (f.x == from && f.y == to) || (f.y == from && f.z == to) || (f.z == from && f.x == to);
    });
  };
  for (int attempt = 0; attempt < attempts; ++attempt) {
    Int3& face = mesh.faces[random_bits(seed, attempt) % mesh.faces.size()];
    const auto [a, b, c] = face;
    Int3& other = *face_with(b, a);
    const int d = other.x + other.y + other.z - a - b;
    if (face_with(c, d) != mesh.faces.end()) continue;
    face = {a, d, c};
    other = {b, c, d};
  }
}

std::string refusal_of(const Surface& patch) {
  try {
    flatten(cpu(), patch.faces, patch.vertices, patch.vertices);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

Surface flat_sheet() {
  return sheet(12, 12, false, [](float u, float v) { return Vec3{u, v, 0}; });
}

TEST(Inflate, SmoothsFoldsAndRecordsTheirDepth) {
  on_every_back_end({.absolute = 0.02}, [](Device& device) {
    const Surface ball = folded_ball(4, 25, 4);
    const Mesh mesh(device, ball);
    const Buffer<Vec3> points(device, ball.vertices);
    const Inflation inflation = inflate(mesh, points, {});
    EXPECT_NEAR(total_area(mesh, inflation.points) / total_area(mesh, points), 1, 1e-4);
    EXPECT_LT(length(bounds_of(device, inflation.points).centre()), 1e-3);
    double along = 0, size = 0;
    for (size_t i = 0; i < ball.vertices.size(); ++i) {
      along += inflation.sulc[i] * (25 - length(ball.vertices[i]));
      size += square(25 - length(ball.vertices[i]));
    }
    EXPECT_NEAR(along / size, 1, 0.2);
    return numbers(inflation.sulc);
  });
}

TEST(Sphere, GivesABallBackInItsPose) {
  on_every_back_end({.absolute = 1}, [](Device& device) {
    const Surface ball = icosphere(4, 25);
    const SphereMap map = map_to_sphere(device, ball, ball.vertices, 100);
    EXPECT_TRUE(folded_on_sphere(ball.faces, map.points).empty());
    EXPECT_LT(map.distance_error_percent, 2);
    float worst = 0;
    for (size_t i = 0; i < map.points.size(); ++i)
      worst = std::max(worst, length(map.points[i] - ball.vertices[i] * 4));
    EXPECT_LT(worst, 2);
    return numbers(map.points);
  });
}

TEST(Sphere, NeverFoldsWhateverTheShapeAndTriangles) {
  for (u64 seed = 0; seed < 24; ++seed) {
    Surface mesh = folded_ball(static_cast<int>(seed % 4), 25, 12);
    shuffle_edges(mesh, seed, static_cast<int>(mesh.faces.size() * (seed / 4)));
    for (size_t i = 0; i < mesh.vertices.size(); ++i) {
      Vec3& point = mesh.vertices[i];
      if (seed % 3 == 0) point.x *= 40;
      if (seed % 3 == 1)
        point = Vec3{random_normal(seed, i), random_normal(seed + 100, i), random_normal(seed + 200, i)} * 20;
      if (seed % 3 == 2 && point.z > 5) point = {0, 0, 5};
    }
    EXPECT_TRUE(folded_on_sphere(mesh.faces, map_to_sphere(cpu(), mesh, mesh.vertices, 100).points).empty()) << seed;
  }
}

TEST(Sphere, SpikesDoNotTakeOverTheMap) {
  Surface ball = folded_ball(4, 25, 4);
  // Three thin tubes, as a strand of voxels leaves them on an inflated surface.
  for (const int first_face : {7, 900, 4000}) {
    for (int segment = 0; segment < (first_face == 7 ? 100 : 12); ++segment) {
      const Int3 base = ball.faces[first_face];
      const Vec3 middle = (ball.vertices[base.x] + ball.vertices[base.y] + ball.vertices[base.z]) / 3.F;
      const int top = static_cast<int>(ball.vertices.size());
      for (int k = 0; k < 3; ++k) {
        ball.vertices.push_back(middle + (ball.vertices[base[k]] - middle) * (segment < 8 ? 0.8F : 1) +
                                normalized(middle));
        ball.faces.push_back({base[k], base[(k + 1) % 3], top + k});
        ball.faces.push_back({base[(k + 1) % 3], top + (k + 1) % 3, top + k});
      }
      ball.faces[first_face] = {top, top + 1, top + 2};
    }
  }
  const SphereMap map = map_to_sphere(cpu(), ball, ball.vertices, 100);
  EXPECT_TRUE(folded_on_sphere(ball.faces, map.points).empty());
  EXPECT_LT(map.distance_error_percent, 25);
}

TEST(Sphere, KeepsFoldsToTheFaultsOfAMesh) {
  Surface ball = folded_ball(4, 25, 4);
  std::swap(ball.faces[100].x, ball.faces[100].y);
  ball.faces.push_back(ball.faces[3000]);
  const SphereMap map = map_to_sphere(cpu(), ball, ball.vertices, 100);
  EXPECT_EQ(map.faults.size(), 6U);
  EXPECT_EQ(folded_on_sphere(ball.faces, map.points), std::vector<int>{100});
}

TEST(Sphere, RefusesHandles) {
  const Surface ring = torus(20, 5);
  EXPECT_THROW(map_to_sphere(cpu(), ring, ring.vertices, 100), Error);
}

TEST(QuickSphere, UnfoldsAnOverhang) {
  on_every_back_end({.absolute = 0.01}, [](Device& device) {
    Surface ball = icosphere(4, 25);
    for (Vec3& point : ball.vertices) {
      const float bump = std::exp(-square(length(point - Vec3{0, 0, 25}) / 6));
      point += Vec3{14, 0, 6} * bump;
    }
    EXPECT_FALSE(folded_on_sphere(ball.faces, ball.vertices).empty());
    const std::vector<Vec3> sphere = quick_sphere(Mesh(device, ball), {device, ball.vertices}, 100).download();
    EXPECT_TRUE(folded_on_sphere(ball.faces, sphere).empty());
    EXPECT_NEAR(length(sphere[500]), 100, 1e-3);
    return numbers(sphere);
  });
}

TEST(Flatten, UnrollsASheetInMillimetres) {
  on_every_back_end({.absolute = 0.5}, [](Device& device) {
    const Surface roll =
        sheet(50, 30, false, [](float u, float v) { return Vec3{10 * std::cos(u / 10), v, 10 * std::sin(u / 10)}; });
    const FlatMap map = flatten(device, roll.faces, roll.vertices, roll.vertices);
    EXPECT_EQ(map.folded_faces, 0);
    EXPECT_LT(map.distance_error_percent, 3) << "paths along edges are themselves off by a few percent";
    std::vector<Vec3> points;
    for (const PatchPoint& point : map.patch) {
      const Vec3 wanted = Int3{point.vertex % 50, point.vertex / 50, 0}.as<float>() - Vec3{24.5F, 14.5F, 0};
      EXPECT_LT(length(point.position - wanted), 2) << point.vertex;
      EXPECT_EQ(point.on_border, std::abs(wanted.x) > 24 || std::abs(wanted.y) > 14);
      points.push_back(point.position);
    }
    return numbers(points);
  });
}

TEST(Flatten, NeverFoldsANearlyClosedSurfaceOrATinyOne) {
  for (u64 seed = 0; seed < 12; ++seed) {
    Surface mesh = folded_ball(static_cast<int>(seed % 4), 25, 10);
    shuffle_edges(mesh, seed, static_cast<int>(mesh.faces.size() * (seed / 4)));
    mesh.faces.pop_back();
    EXPECT_EQ(flatten(cpu(), mesh.faces, mesh.vertices, mesh.vertices).folded_faces, 0) << seed;
  }
  const Surface square = flat_sheet();
  EXPECT_EQ(flatten(cpu(), {square.faces.data(), 1}, square.vertices, square.vertices).folded_faces, 0);
}

TEST(Flatten, SaysWhereAPatchIsNoDisc) {
  const auto without = [](const std::vector<int>& vertices) {
    Surface patch = flat_sheet();
    std::vector<u8> chosen(144, 1);
    for (const int vertex : vertices) chosen[vertex] = 0;
    patch.faces = faces_among(patch.faces, chosen);
    return patch;
  };
  EXPECT_NE(refusal_of(without({5 * 12 + 5})).find("1 hole(s), one at vertex 52 (4.0, 4.0, 0.0)"), std::string::npos);
  EXPECT_NE(refusal_of(without({2, 14, 24, 25, 26})).find("2 pieces, with a loose one at vertex 0"), std::string::npos);
  EXPECT_NE(refusal_of(icosphere(1)).find("closed"), std::string::npos);
  Surface pinched = without({5, 2 * 12 + 5});
  EXPECT_NE(refusal_of(pinched).find("touches itself at vertex 17"), std::string::npos);
  pinched.faces = trimmed(pinched.faces, 144, 1);
  EXPECT_EQ(refusal_of(pinched), "");
}

}  // namespace
}  // namespace gyrus::test
