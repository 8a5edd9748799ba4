#include <gtest/gtest.h>

#include "compute/random.h"
#include "registration/entropy.h"
#include "registration/robust_template.h"
#include "support/back_ends.h"
#include "support/phantoms.h"

namespace gyrus::test {
namespace {

const Geometry grid = grid_of({48, 48, 48}, 4);
const Affined motion = Affined::translation({14, -10, 8}) * Affined::rotation(normalized(Vec3d{1, 2, 3}) * 0.3);

/// A smooth, textured and lopsided blob, with a bright cube where `blemish` is.
Image<float> blob(Device& device, const Affined& to_blob, double gain = 1, Vec3d blemish = {999, 0, 0},
                  bool other_contrast = false) {
  const Affined to_scanner = grid.voxel_to_scanner();
  u64 index = 0;
  return paint<float>(device, grid, [&](Int3 voxel) {
    const Vec3d at = to_scanner(voxel.as<double>());
    const Vec3d p = to_blob(at);
    const double body = 1 / (1 + std::exp(12 * (length(each_product(p, {1 / 45.0, 1 / 60.0, 1 / 38.0})) - 1)));
    const double texture = std::sin(p.x / 9 + 1) * std::cos(p.y / 12) + std::sin(p.z / 8 + p.y / 20) + p.y / 60;
    const Vec3d off = at - blemish;
    const double extra = std::max({std::abs(off.x), std::abs(off.y), std::abs(off.z)}) < 10 ? 120 : 0;
    const double value = body * (100 + 25 * texture);
    return gain * (other_contrast ? 100 * std::abs(std::sin(value / 55)) : value) + extra +
           0.5 * random_normal(3, index++);
  });
}

double gap(const Affined& a, const Affined& b) { return rms_distance(a, b, {}, 60); }

std::vector<double> numbers_of(const Affined& m) {
  return numbers(std::vector{m.x * 60, m.y * 60, m.z * 60, m.offset});
}

TEST(RobustRegistration, IgnoresABlemishAndIsInverseConsistent) {
  on_every_back_end({.absolute = 0.01}, [](Device& device) {
    const Vec3d blemish{10, 30, 10};
    const Pyramid movable(blob(device, motion, 0.8));
    const Pyramid target(blob(device, {}, 1, blemish));
    RobustSettings settings{.fit_intensity_scale = true, .stop_mm = 0.001};
    const RobustFit fit = register_robustly(movable, target, settings);
    EXPECT_LT(gap(fit.matrix, motion), 0.15);
    EXPECT_NEAR(fit.intensity_scale, 1.25, 0.01);
    EXPECT_LT(gap(register_robustly(target, movable, settings).matrix, fit.matrix.inverse()), 0.001);

    const Image<float> outliers = outlier_map(movable, target, fit, grid, {}, false);
    const Affined to_voxel = grid.voxel_to_scanner().inverse();
    EXPECT_EQ(value_at(outliers, to_voxel(blemish).as<int>()), 1);
    EXPECT_LT(value_at(outliers, to_voxel({-20, -20, 0}).as<int>()), 0.5);

    settings.cost = RegistrationCost::least_squares;
    EXPECT_GT(gap(register_robustly(movable, target, settings).matrix, motion), 0.5);
    return numbers_of(fit.matrix);
  });
}

TEST(RobustRegistration, RecoversAnAffineMapAndAQuarterTurn) {
  const Pyramid target(blob(cpu(), {}));
  const Affined stretch = motion * Affined::scaling({1.08, 0.95, 1.03});
  EXPECT_LT(gap(register_robustly(Pyramid(blob(cpu(), stretch)), target, {.freedom = Motion::affine}).matrix, stretch),
            0.2);
  const Affined turn = Affined::rotation({0, 0.3, 1.3});
  EXPECT_LT(gap(register_robustly(Pyramid(blob(cpu(), turn)), target, {.try_orientations = true}).matrix, turn), 0.2);
}

TEST(RobustRegistration, AlignsAcrossContrasts) {
  on_every_back_end({.absolute = 0.2}, [](Device& device) {
    const Pyramid target(blob(device, {}));
    const Pyramid other(blob(device, motion, 3, {999, 0, 0}, true));
    const RobustFit fit = register_robustly(other, target, {.cost = RegistrationCost::normalized_mutual_information});
    EXPECT_LT(gap(fit.matrix, motion), 1);
    EXPECT_LT(gap(register_robustly(other, target, {.cost = RegistrationCost::correlation_ratio}).matrix, motion), 1);
    const Pyramid brighter(blob(device, motion, 3));
    EXPECT_LT(gap(register_robustly(brighter, target, {.cost = RegistrationCost::correlation}).matrix, motion), 0.3);
    return numbers_of(fit.matrix);
  });
}

TEST(LocalEntropy, PeaksOnAnEdgeWhicheverSideIsBrighter) {
  on_every_back_end({.absolute = 1e-3}, [](Device& device) {
    const auto step = [&](bool rising) {
      return local_entropy(
          paint<float>(device, grid_of({30, 4, 4}), [&](Int3 p) { return (p.x >= 15) == rising ? 80 : 0; }));
    };
    const Image<float> entropy = step(true);
    EXPECT_NEAR(value_at(entropy, {2, 1, 1}), 0, 1e-3);
    EXPECT_NEAR(value_at(entropy, {15, 1, 1}), std::log(2), 0.03);
    EXPECT_NEAR(value_at(step(false), {15, 1, 1}), value_at(entropy, {15, 1, 1}), 1e-3);
    return numbers(entropy.voxels.download());
  });
}

TEST(RobustTemplate, LiesBetweenItsScansAndDropsWhatOnlyOneHas) {
  on_every_back_end({.absolute = 0.2}, [](Device& device) {
    std::vector<Image<float>> scans;
    scans.push_back(blob(device, motion));
    scans.push_back(blob(device, {}, 1, {0, 0, 0}));
    scans.push_back(blob(device, motion.inverse()));
    const RobustTemplate result = make_robust_template(scans, {.first = 1, .most_rounds = 1});
    EXPECT_LT(gap(result.fits[0].matrix, motion), 0.2);
    EXPECT_LT(gap(result.fits[1].matrix, {}), 0.2);
    const Int3 centre{24, 24, 24};
    EXPECT_NEAR(value_at(result.image, centre), value_at(scans[1], centre) - 120, 3);
    return std::vector<double>{value_at(result.image, centre)};
  });
}

}  // namespace
}  // namespace gyrus::test
