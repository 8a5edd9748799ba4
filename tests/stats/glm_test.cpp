#include "stats/glm.h"

#include <gtest/gtest.h>

#include "stats/smoothing.h"
#include "support/back_ends.h"
#include "support/group_phantoms.h"

namespace gyrus::test {
namespace {

TEST(Significance, KeepsTinyProbabilities) {
  // With two degrees of freedom, t has p = 1 - t / sqrt(2 + t^2), and F(2, n) has p = (1 + 2 F / n)^(-n / 2).
  EXPECT_NEAR((Statistic{1, 2}.sig(-3)), std::log10(1 - 3 / std::sqrt(11)), 1e-11);
  EXPECT_NEAR((Statistic{2, 5000}.sig(4000)), 2500 * std::log10(2.6), 1e-8);
  EXPECT_NEAR((Statistic{2, 30}.sig(0.01)), 15 * std::log10(1 + 0.02 / 30), 1e-13);
  EXPECT_NEAR(Statistic{}.at_sig(-std::log10(0.05)), 1.959963984540054, 1e-9);
  EXPECT_NEAR(Statistic{}.sig(30 - 1e-9), Statistic{}.sig(30 + 1e-9), 1e-7);
}

TEST(Significance, AdjustsForFalseDiscoveries) {
  const std::vector<float> sig{3, -2, 9, std::log10(1 / 0.011F), 0.1F};
  const std::vector<u8> mask{1, 1, 0, 1, 1};
  const std::vector<float> adjusted = fdr_adjusted(sig, mask, Tail::both);
  EXPECT_NEAR(std::pow(10, -adjusted[0]), 0.004, 1e-7);
  EXPECT_NEAR(std::pow(10, adjusted[1]), 0.011 * 4 / 3, 1e-7);
  EXPECT_EQ(adjusted[2], 0);
  EXPECT_EQ(fdr_threshold(sig, mask, Tail::both, 0.02), sig[3]);
  EXPECT_EQ(fdr_threshold(sig, mask, Tail::negative, 0.021), 2);
  EXPECT_TRUE(std::isinf(fdr_threshold(sig, mask, Tail::both, 0.001)));
}

TEST(Glm, GivesTheTwoSampleT) {
  on_every_back_end({.absolute = 1e-5}, [](Device& device) {
    const SearchSpace space = volume_space(device, {.size = {2, 1, 1}}, {}, Touching::never);
    const Model model{matrix_of(4, {1, 0, 1, 0, 0, 1, 0, 1}), {{"", matrix_of(1, {1, -1}), {}}}, {}};
    Maps data = space.upload(std::vector<float>{1, 2.5, 3, 2.5, 6, 2.5, 10, 2.5});
    const Fit fit = fit_glm(space, model, {}, data);
    const double t = -6 / std::sqrt(5);
    EXPECT_NEAR(fit.tests[0].values.download_one(0), t, 1e-6);
    EXPECT_NEAR(fit.beta.download_one(2), 8, 1e-6);
    EXPECT_EQ(fit.tests[0].values.download_one(1), 0) << "constant data have no effect";
    const Significance found = significance_of(fit.tests[0]);
    EXPECT_NEAR(found.sig[0], std::log10(1 + t / std::sqrt(2 + t * t)), 1e-6);
    EXPECT_NEAR(Statistic{}.sig(found.z[0]), found.sig[0], 1e-6);
    EXPECT_NEAR(space.download(data)[6], 2, 1e-6);
    return numbers(found.sig);
  });
}

TEST(Glm, TreatsALocalRegressorAsAColumn) {
  on_every_back_end({.absolute = 1e-4}, [](Device& device) {
    const SearchSpace space = capless_sphere(device);
    const std::vector<float> frames = noise_frames(space, 21, 1, 3);
    Model whole = two_groups(21);
    whole.contrasts.push_back({"both", matrix_of(2, {1, -1, 0, 0, 0, 1}), {}});
    Model part{{21, 2}, whole.contrasts, {}};
    std::vector<float> regressor;
    for (int row = 0; row < 21; ++row) {
      part.design(row, row % 2) = 1;
      regressor.insert(regressor.end(), space.frame_size, static_cast<float>(whole.design(row, 2)));
    }
    LocalTerms local{.weights = space.upload(std::vector<float>(frames.size(), 2))};
    local.regressors.push_back(space.upload(regressor));
    Maps data = space.upload(frames);
    const std::vector<float> expected = fit_glm(space, whole, {}, data).tests[1].values.download();
    data = space.upload(frames);
    const std::vector<float> found = fit_glm(space, part, local, data).tests[1].values.download();
    for (size_t k = 0; k < found.size(); ++k) EXPECT_NEAR(found[k], expected[k], 1e-4);
    return numbers(found);
  });
}

TEST(Smoothing, AveragesOnlyWhatIsPresent) {
  on_every_back_end({.absolute = 1e-5}, [](Device& device) {
    const SearchSpace space = capless_sphere(device);
    std::vector<float> frames(space.frame_size * 35, 2);
    for (size_t k = 0; k < frames.size(); k += 11) frames[k] = 0;
    std::vector<double> all;
    for (const int steps : {1, 4}) {
      const Maps present = space.upload(frames);
      Maps maps = space.upload(frames);
      smooth_in_steps(space, maps, steps, present);
      const std::vector<float> expected = space.download(present);
      all = numbers(space.download(maps));
      for (size_t k = 0; k < all.size(); ++k) EXPECT_NEAR(all[k], expected[k], 1e-5);
    }
    return all;
  });
}

TEST(Smoothing, HasTheWidthThatIsEstimated) {
  on_every_back_end({.absolute = 1e-3}, [](Device& device) {
    std::vector<double> widths;
    for (const bool on_surface : {true, false}) {
      const SearchSpace space =
          on_surface ? capless_sphere(device)
                     : volume_space(device, {.size = {24, 22, 16}, .voxel_size = {2, 2, 3}}, {}, Touching::never);
      Maps maps = space.upload(noise_frames(space, 40, 2));
      Smoother(space, 10)(maps);
      // Near a mask's edge neighbours share more of their inputs, which in spaces this small raises the estimate.
      EXPECT_NEAR(widths.emplace_back(estimate_smoothness(space, maps).fwhm), 10.6, 0.6);
    }
    return widths;
  });
}

}  // namespace
}  // namespace gyrus::test
