#include <gtest/gtest.h>

#include "base/error.h"
#include "support/back_ends.h"
#include "tomo/bunch.h"
#include "tomo/tracker.h"

namespace gyrus::test {
namespace {

using namespace tomo;

/// The PS Booster at 77 MeV, with both RF systems.
MachineParameters booster() {
  return {.profiles = 9,
          .turns_per_profile = 5,
          .bins = 254,
          .bin_seconds = 3e-9,
          .first_volts = 2637.2,
          .first_slope = 1e4,
          .second_volts = 300,
          .second_phase = 0.4,
          .field = 0.15722,
          .field_slope = 0.795,
          .radius = 25,
          .bending_radius = 8.239,
          .transition_gamma = 4.1,
          .rest_energy = 938.27231e6};
}

/// The equations as they are published, in double precision.
void plain_leg(const gyrus_tomo_machine& m, bool forward, int n, double& x, double& y) {
  const auto k = [&] { return double{m.h} * m.omegarev0[n] * m.dtbin; };
  const int row = n / m.dturns - (forward ? 0 : 1);
  double phase = (x + m.xorigin) * k() - m.phi0[n];
  double energy = (y - m.yat0) * m.dEbin;
  const auto place = [&] {
    const double u = phase + m.phi0[n] - m.xorigin * k();
    return (u - m.phiwrap * std::floor(u / m.phiwrap)) / k();
  };
  const auto kick = [&] {
    const double psi = phase + m.phi0[n];
    const double self = x >= 0 && x < m.wraplength ? m.vself[static_cast<int>(x) * (m.profiles - 1) + row] : 0;
    return m.q * ((m.VRF1 + m.VRF1dot * m.tatturn[n]) * std::sin(psi) +
                  (m.VRF2 + m.VRF2dot * m.tatturn[n]) * std::sin(m.hratio * (psi - m.phi12)) + self) -
           m.c2[n];
  };
  for (int turn = 0; turn < m.dturns; ++turn) {
    if (forward) {
      phase -= m.c1[n++] * energy;
      x = place();
      energy += kick();
    } else {
      energy -= kick();
      phase += m.c1[--n] * energy;
      x = place();
    }
  }
  y = energy / m.dEbin + m.yat0;
}

struct Tomo : testing::Test {
  static constexpr int legs = 8;
  static constexpr int bins = 254;

  Tomo() : vself(size_t{legs} * bins) {
    for (int i = 0; i < legs * bins; ++i) vself[i] = 100 * std::sin(0.003F * static_cast<float>(i)) + 20.F * (i % legs);
    tables.vself = vself.data();
  }

  /// It reaches past both ends of the image and of the self-field.
  static Bunch wide_bunch(int count) { return parabolic_bunch({127, 127, 300, 150}, count, 1); }

  Bunch through_arrays(Device& device, Bunch bunch, bool forward) const {
    std::vector<float> phase(bunch.size()), energy(bunch.size()), volts(bunch.size());
    for (int leg = 0; leg < legs; ++leg) {
      track_arrays(device, tables, forward, (forward ? leg : legs - leg) * tables.dturns, tables.dturns,
                   {bunch.size(), bunch.x.data(), bunch.y.data(), phase.data(), energy.data(), volts.data()});
    }
    return bunch;
  }

  Machine machine{booster()};
  gyrus_tomo_machine tables = machine.tables();
  std::vector<float> vself;
};

TEST(TomoSine, IsAsGoodAsAFloatAllows) {
  double worst = 0;
  for (int step = -1'000'000; step <= 1'000'000; ++step) {
    for (const float angle : {1e-5F * static_cast<float>(step), 0.01F * static_cast<float>(step)})
      worst = std::max(worst, std::abs(sine(angle) - std::sin(double{angle})));
  }
  EXPECT_LT(worst, 3e-7);
}

TEST_F(Tomo, FollowsTheEquationsInBothDirections) {
  for (const bool forward : {true, false}) {
    on_every_back_end({.absolute = 1e-3, .outlier_share = 0.002}, [&](Device& device) {
      const Bunch start = wide_bunch(2501);
      const Bunch end = through_arrays(device, start, forward);
      int apart = 0;
      for (int i = 0; i < start.size(); ++i) {
        double x = start.x[i];
        double y = start.y[i];
        for (int leg = 0; leg < legs; ++leg)
          plain_leg(tables, forward, (forward ? leg : legs - leg) * tables.dturns, x, y);
        apart += std::hypot(x - end.x[i], y - end.y[i]) < 1e-3 ? 0 : 1;
      }
      EXPECT_LE(apart, 5);  // rounding can put one across a step of the self-field
      return numbers(end.y);
    });
  }
}

TEST_F(Tomo, ResidentParticlesMoveAsTheDropInsAndAreAllCounted) {
  for (const bool forward : {true, false}) {
    on_every_back_end({.absolute = 1}, [&](Device& device) {
      Bunch bunch = wide_bunch(1025);
      const Bunch expected = through_arrays(device, bunch, forward);
      Tracker tracker(device, tables, bins);
      tracker.set_particles(bunch.size(), bunch.x.data(), bunch.y.data(), forward ? 0 : legs);
      tracker.track(forward, 3, false);
      const auto counts = tracker.track(forward, legs - 3);
      tracker.get_particles(bunch.size(), bunch.x.data(), bunch.y.data());
      EXPECT_EQ(bunch.x, expected.x);
      EXPECT_EQ(bunch.y, expected.y);

      std::vector<i32> last(bins);
      for (const float x : bunch.x) {
        if (x < bins) ++last[static_cast<int>(x)];
      }
      EXPECT_EQ(std::vector(counts.end() - bins, counts.end()), last);
      EXPECT_EQ(tracker.histogram(), last);
      EXPECT_THROW(tracker.track(forward, 1), Error);
      return numbers(counts);
    });
  }
}

TEST_F(Tomo, TheSelfFieldIsZeroOutsideItsTable) {
  on_every_back_end({}, [&](Device& device) {
    std::vector<float> x{-0.5F, 0.5F, 253.5F, 254, 1e30F, -1e30F, NAN}, y(7, 127), phase(7), energy(7), volts(7);
    // Backward from inside the first interval, the first lookup takes x as it is, and row 0.
    track_arrays(device, tables, false, 1, 1, {7, x.data(), y.data(), phase.data(), energy.data(), volts.data()});
    EXPECT_EQ(volts, (std::vector<float>{0, vself[0], vself[size_t{253} * legs], 0, 0, 0, 0}));
    return numbers(volts);
  });
}

TEST_F(Tomo, NoTurnsLeaveXAndTheLastLookupAlone) {
  on_every_back_end({.absolute = 1e-2}, [&](Device& device) {
    float x = -40, y = 137, phase = 0, energy = 0, volts = 5;
    track_arrays(device, tables, true, legs * tables.dturns, 0, {1, &x, &y, &phase, &energy, &volts});
    EXPECT_EQ(x, -40);
    EXPECT_EQ(volts, 5);
    EXPECT_FLOAT_EQ(y, 137);
    EXPECT_FLOAT_EQ(energy, 10 * tables.dEbin);
    return std::vector<double>{phase, energy};
  });
}

TEST_F(Tomo, TheSynchronousParticleStaysPut) {
  for (const double field : {0.15722, 3.0}) {  // below and above transition
    for (const double charge : {1, -2}) {
      MachineParameters parameters = booster();
      parameters.field = field;
      parameters.charge = charge;
      parameters.turns_per_profile = 200;
      parameters.reference_profile = 4;
      const Machine other(parameters);
      float x = static_cast<float>(other.synchronous_x(0));
      float y = 127;
      Tracker tracker(cpu(), other.tables(), bins);
      tracker.set_particles(1, &x, &y, 0);
      tracker.track(true, legs);
      tracker.get_particles(1, &x, &y);
      EXPECT_NEAR(x, other.synchronous_x(legs), 0.01);
      EXPECT_NEAR(y, 127, 0.01);
      EXPECT_NEAR(*tracked_tune(cpu(), other) / *other.synchrotron_tune(), 1, 1e-3);
    }
  }
}

}  // namespace
}  // namespace gyrus::test
