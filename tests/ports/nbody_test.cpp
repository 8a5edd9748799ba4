#include <gtest/gtest.h>

#include "compute/launch.h"
#include "compute/launch_ranges.h"
#include "compute/random.h"
#include "nbody/body_file.h"
#include "nbody/gravity.h"
#include "nbody/gravity_lanes.h"
#include "nbody/plummer.h"
#include "support/back_ends.h"

namespace gyrus::test {
namespace {

using namespace nbody;

/// At rest, with unequal masses.
std::vector<Body> cloud(int count) {
  std::vector<Body> bodies;
  for (u64 i = 0; i < static_cast<u64>(count); ++i) {
    const Vec3 place{random_normal(1, i), random_normal(2, i), random_normal(3, i)};
    bodies.push_back({(0.1 + random_uniform(4, i)) / count, place.as<double>(), {}});
  }
  return bodies;
}

struct PlainField {
  Vec3d acceleration;
  double potential = 0;
  /// The sum of the pulls' sizes, which bounds the rounding.
  double scale = 0;
};

PlainField plain_field(const std::vector<Body>& bodies, size_t target, double softening) {
  PlainField field;
  for (size_t source = 0; source < bodies.size(); ++source) {
    if (source == target) continue;
    const Vec3d gap = bodies[source].position - bodies[target].position;
    const double distance = std::sqrt(dot(gap, gap) + softening * softening);
    const Vec3d pull = gap * (bodies[source].mass / (distance * distance * distance));
    field.acceleration += pull;
    field.scale += length(pull);
    field.potential -= bodies[source].mass / distance;
  }
  return field;
}

/// One step of length 1 from rest leaves the accelerations as velocities.
std::vector<double> check_against_plain_loop(Device& device, int count, double softening, Precision precision) {
  SCOPED_TRACE(count);
  const double tolerance = precision == Precision::single ? 2e-6 : 1e-14;
  const auto bodies = cloud(count);
  const auto simulation = make_simulation(device, bodies, softening, precision);
  const double potential = simulation->invariants().potential;
  simulation->step(1);
  const auto moved = simulation->bodies();
  double expected_potential = 0;
  std::vector<double> result;
  for (int body = 0; body < count; ++body) {
    const PlainField expected = plain_field(bodies, body, softening);
    EXPECT_LE(length(moved[body].velocity - expected.acceleration), tolerance * expected.scale) << body;
    expected_potential += bodies[body].mass * expected.potential / 2;
    result.push_back(moved[body].velocity.x / (1 + expected.scale));
  }
  EXPECT_NEAR(potential, expected_potential, tolerance);
  return result;
}

TEST(Nbody, EveryBodyFeelsEveryOtherAcrossTiles) {
  for (const Precision precision : {Precision::single, Precision::twofold}) {
    on_every_back_end({.absolute = precision == Precision::single ? 2e-6 : 1e-14}, [&](Device& device) {
      std::vector<double> all;
      for (const int count : {1, 2, 255, 256, 511, 513, 2309}) {
        for (const double softening : {0.0, 0.05}) {
          const auto found = check_against_plain_loop(device, count, softening, precision);
          all.insert(all.end(), found.begin(), found.end());
        }
      }
      return all;
    });
  }
}

TEST(Nbody, SlicesOfSeveralTilesMissNoPair) {
  const auto bodies = cloud(17'001);
  on_every_back_end({.absolute = 1e-4}, [&](Device& device) {
    const auto simulation = make_simulation(device, bodies, 0.01, Precision::single);
    simulation->step(1);
    const auto moved = simulation->bodies();
    std::vector<Vec3d> velocities;
    for (size_t body = 0; body < bodies.size(); ++body) {
      velocities.push_back(moved[body].velocity);
      if (body % 100 != 0) continue;
      const PlainField expected = plain_field(bodies, body, 0.01);
      EXPECT_LE(length(moved[body].velocity - expected.acceleration), 2e-6 * expected.scale) << body;
    }
    return numbers(velocities);
  });
}

TEST(Nbody, AMillionBodiesAllPull) {
  const auto bodies = cloud(1'000'000);
  std::vector<PointMass<float>> points;
  for (const Body& body : bodies) points.push_back({body.position.as<float>(), static_cast<float>(body.mass)});
  const int count = static_cast<int>(bodies.size());
  on_every_back_end({.absolute = 1e-5}, [&](Device& device) {
    // All of them would take the CPU minutes.
    constexpr int compared = 8;
    const int targets = device.is_gpu() ? count : compared;
    const int slices = device.is_gpu() ? 64 : 1;
    const Buffer<PointMass<float>> sources(device, points);
    Buffer<float> field(device, i64{3} * slices * count);
    const SumField<float, Field::acceleration> pull{sources, 1e-4F, slices, field};
    launch_ranges<sum_in_lanes<SumField<float, Field::acceleration>>>(device, targets, pull);
    Buffer<Vec3> velocities(device, std::vector<Vec3>(targets));
    launch(device, targets, Kick<float>{pull, velocities, 1});

    auto found = velocities.download();
    for (int body = targets - 1; body >= 0; body -= 1 + targets / 100) {
      const PlainField expected = plain_field(bodies, body, 0.01);
      EXPECT_LE(length(found[body].as<double>() - expected.acceleration), 1e-5 * expected.scale) << body;
    }
    found.resize(compared);
    return numbers(found);
  });
}

double kepler_error(int steps) {
  // Semi-major axis 1 and eccentricity 0.5, from the far end; the period is 2 pi.
  const double speed = std::sqrt(1.0 / 3);
  const std::vector<Body> pair{{0.75, {-0.375, 0, 0}, {0, -speed / 4, 0}}, {0.25, {1.125, 0, 0}, {0, 0.75 * speed, 0}}};
  const auto simulation = make_simulation(cpu(), pair, 0, Precision::twofold);
  for (int step = 0; step < steps; ++step) simulation->step(2 * pi / steps);
  return length(simulation->bodies()[1].position - pair[1].position);
}

TEST(Nbody, AKeplerOrbitClosesWithSecondOrderError) {
  EXPECT_LT(kepler_error(2000), 1e-4);
  EXPECT_NEAR(kepler_error(500) / kepler_error(1000), 4, 0.02);
  EXPECT_NEAR(kepler_error(1000) / kepler_error(2000), 4, 0.02);
}

TEST(Nbody, UnitsBeyondTheRangeOfAFloatChangeNothing) {
  constexpr double metres = 0x1p80;
  constexpr double kilograms = 0x1p140;
  constexpr double speed = 0x1p30;
  const auto bodies = plummer_sphere(100, 1);
  auto galaxy = bodies;
  for (Body& body : galaxy) body = {body.mass * kilograms, body.position * metres, body.velocity * speed};
  for (const Precision precision : {Precision::single, Precision::twofold}) {
    const auto small = make_simulation(cpu(), bodies, 0.01, precision);
    const auto large = make_simulation(cpu(), galaxy, 0.01 * metres, precision);
    small->step(0.1);
    large->step(0.1 * metres / speed);
    EXPECT_NE(small->bodies()[7].velocity, bodies[7].velocity);
    EXPECT_EQ(large->bodies()[7].velocity, small->bodies()[7].velocity * speed);
    EXPECT_EQ(large->invariants().energy(), small->invariants().energy() * kilograms * speed * speed);
  }
}

TEST(Nbody, APlummerSphereIsInEquilibrium) {
  const auto bodies = plummer_sphere(8000, 3);
  const Invariants start = make_simulation(cpu(), bodies, 0, Precision::twofold)->invariants();
  EXPECT_NEAR(start.energy(), -0.25, 0.01);
  EXPECT_NEAR(-2 * start.kinetic / start.potential, 1, 0.03);
  EXPECT_LT(length(start.momentum), 1e-14);
  constexpr double half_mass_radius = 0.7686;
  const auto inside =
      std::ranges::count_if(bodies, [](const Body& b) { return length(b.position) < half_mass_radius; });
  EXPECT_NEAR(inside, 4000, 150);
}

TEST(Nbody, ATableKeepsEveryBit) {
  const auto bodies = plummer_sphere(50, 1);
  const auto read = decode_bodies(encode_bodies(bodies, Precision::twofold));
  ASSERT_EQ(read.size(), bodies.size());
  for (size_t i = 0; i < read.size(); ++i) {
    EXPECT_EQ(std::tie(read[i].mass, read[i].position, read[i].velocity),
              std::tie(bodies[i].mass, bodies[i].position, bodies[i].velocity));
  }
}

}  // namespace
}  // namespace gyrus::test
