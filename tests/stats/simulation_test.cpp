#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/error.h"
#include "stats/cluster_table.h"
#include "stats/noise_kernels.h"
#include "stats/smoothing.h"
#include "support/back_ends.h"
#include "support/group_phantoms.h"

namespace gyrus::test {
namespace {

std::vector<float> maps_of(const SearchSpace& space, const NullMaps& null, int first, int count) {
  Maps maps(space.device(), space.count(), count);
  null.fill(first, maps);
  return maps.download(space.count(), every_point(space.count()));
}

/// By flooding: for each point, the size of its cluster at this threshold.
std::vector<double> flooded_sizes(const SearchSpace& space, std::span<const float> frame, double threshold) {
  const std::vector<i32> start = space.neighbours.start.download();
  const std::vector<i32> items = space.neighbours.items.download();
  std::vector<double> sizes(space.frame_size);
  for (int seed = 0; seed < space.count(); ++seed) {
    const double sign = std::copysign(1.0, frame[space.points[seed]]);
    if (sign * frame[space.points[seed]] < threshold || sizes[space.points[seed]] > 0) continue;
    std::vector<int> members{seed};
    double total = 0;
    for (size_t next = 0; next < members.size(); ++next) {
      total += space.sizes[members[next]];
      for (int i = start[members[next]]; i < start[members[next] + 1]; ++i) {
        if (sign * frame[space.points[items[i]]] >= threshold && std::ranges::count(members, items[i]) == 0)
          members.push_back(items[i]);
      }
    }
    for (const int member : members) sizes[space.points[member]] = total;
  }
  return sizes;
}

TEST(Clusters, MatchFloodingAtEveryHeight) {
  on_every_back_end({.absolute = 2e-2}, [](Device& device) {
    const SearchSpace space = capless_sphere(device);
    const std::vector<float> frames = noise_frames(space, 19, 5);
    const ClusterFinder finder(space);
    const auto by_tfce = finder.summarise(space.upload(frames), {.measure = ClusterMeasure::tfce, .step = 0.25});
    const auto by_size = finder.summarise(space.upload(frames), {.tail = Tail::negative, .threshold = 0.5});
    std::vector<double> found;
    for (const int map : {0, 18}) {
      const auto frame = std::span(frames).subspan(map * space.frame_size, space.frame_size);
      std::vector<double> expected(space.frame_size);
      for (int level = 1; level < 24; ++level) {
        const std::vector<double> sizes = flooded_sizes(space, frame, level * 0.25);
        for (size_t k = 0; k < sizes.size(); ++k) expected[k] += std::sqrt(sizes[k]) * square(level * 0.25) * 0.25;
      }
      const std::vector<float> enhanced = finder.enhanced(frame, {.step = 0.25});
      for (size_t k = 0; k < enhanced.size(); ++k) EXPECT_NEAR(enhanced[k], std::copysign(expected[k], frame[k]), 1e-3);
      EXPECT_NEAR(by_tfce[map].largest, std::ranges::max(expected), 1e-3);

      std::vector<double> sizes = flooded_sizes(space, frame, 0.5);
      for (size_t k = 0; k < sizes.size(); ++k) sizes[k] *= frame[k] < 0 ? 1 : 0;
      EXPECT_NEAR(by_size[map].largest, std::ranges::max(sizes), 1e-3);
      const ClusterTable table = find_clusters(space, frame, {.tail = Tail::negative, .lowest = 0.5});
      EXPECT_EQ(table.clusters.size(), by_size[map].clusters);
      EXPECT_NEAR(table.clusters[0].size, by_size[map].largest, 1e-3);
      EXPECT_EQ(by_size[map].extreme, std::ranges::min(table.clusters, {}, &Cluster::peak_value).peak_value);
      found.insert(found.end(), enhanced.begin(), enhanced.end());
    }
    return found;
  });
}

TEST(Clusters, JoinSignsForSizeOnly) {
  const SearchSpace space = volume_space(cpu(), {.size = {2, 2, 1}}, {}, Touching::by_corners);
  const Maps map = space.upload(std::vector<float>{3, 0, 0, -4});
  EXPECT_EQ(ClusterFinder(space).summarise(map, {.threshold = 3})[0].largest, 2);
  EXPECT_EQ(ClusterFinder(space).summarise(map, {.threshold = 3, .measure = ClusterMeasure::mass})[0].largest, 4);
}

TEST(NullMaps, ShuffledProjectionsAreWholeFits) {
  on_every_back_end({.absolute = 2e-4}, [](Device& device) {
    const SearchSpace space = capless_sphere(device);
    const std::vector<float> frames = noise_frames(space, 14, 1, 50);
    const LocalTerms none;
    const LocalTerms unit_weights{.weights = space.upload(std::vector<float>(frames.size(), 1))};
    const std::vector<int> pairs{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6};
    std::vector<double> all;
    for (const int rows : {1, 2}) {
      Model model = two_groups(14);
      if (rows == 2) model.contrasts[0].weights = matrix_of(2, {1, -1, 0, 0, 0, 1});
      for (const Permutation& permutation : {Permutation{7, Shuffled::data},
                                             {7, Shuffled::residuals, {pairs}},
                                             {7, Shuffled::null_residuals, {pairs, true, true}}}) {
        const auto fast =
            maps_of(space, shuffled_fits(space, model, none, space.upload(frames), permutation, 99), 32, 18);
        const auto slow =
            maps_of(space, shuffled_fits(space, model, unit_weights, space.upload(frames), permutation, 99), 32, 18);
        for (size_t k = 0; k < fast.size(); ++k) {
          EXPECT_NEAR(fast[k], slow[k], 1e-4 * (1 + std::abs(slow[k])));
          all.push_back(std::asinh(fast[k]));
        }
      }
    }
    return all;
  });
}

TEST(NullMaps, DrawsMatchTheLibrarysFunctions) {
  constexpr int values = 1 << 24;
  for (int k = values - 1; k >= 0; k -= 1 + (values - k) / 1000) {
    const float a = static_cast<float>(k) / values;
    const float b = random_uniform(1, k);
    const double radius = std::sqrt(-2 * std::log(1.0 - a));
    const auto [along, across] = normal_pair(a, b);
    ASSERT_NEAR(along, radius * std::cos(2 * pi * (b - 0.5)), 1e-6 * radius);
    ASSERT_NEAR(across, radius * std::sin(2 * pi * (b - 0.5)), 1e-6 * radius);
  }
  EXPECT_EQ(normal_pair(0, 0).first, 0);
}

TEST(NullMaps, NoiseHasItsStatisticsDistribution) {
  on_every_back_end({.absolute = 2e-3}, [](Device& device) {
    const SearchSpace space = capless_sphere(device);
    const LocalTerms none;
    Model several = two_groups(12);
    several.contrasts[0].weights = matrix_of(2, {1, -1, 0, 0, 0, 1});
    std::vector<double> all;
    for (const NullMaps& null :
         {gaussian_fields(space, {1, 6}, 0), noise_fits(space, two_groups(12), none, {2, 6}, 0),
          noise_fits(space, several, none, {3, 6}, 0), noise_fits(space, several, none, {4, 6, {{-1, 2}}}, 0)}) {
      const std::vector<float> values = maps_of(space, null, 0, 96);
      const double critical = null.statistic.at_sig(1);
      const auto passing = std::ranges::count_if(values, [&](float value) { return std::abs(value) > critical; });
      EXPECT_NEAR(static_cast<double>(passing) / values.size(), 0.1, 0.01);
      EXPECT_TRUE(std::ranges::equal(maps_of(space, null, 80, 16), std::span(values).subspan(80 * space.count())))
          << "a repetition must not depend on its batch";
      for (const float value : values) all.push_back(std::asinh(value));
    }
    return all;
  });
}

TEST(NullMaps, AVolumesFieldHasUnitVarianceUpToItsEdge) {
  on_every_back_end({.absolute = 1e-4}, [](Device& device) {
    const SearchSpace space = volume_space(device, {.size = {7, 7, 7}}, {}, Touching::never);
    const std::vector<float> values = maps_of(space, gaussian_fields(space, {1, 3}, 0), 0, 1024);
    std::vector<double> variances(space.count());
    for (size_t k = 0; k < values.size(); ++k) variances[k % variances.size()] += square(values[k]) / 1024;
    for (const double variance : variances) EXPECT_NEAR(variance, 1, 0.2);
    return variances;
  });
}

TEST(NullMaps, MatchingUndoesTheEstimatesBias) {
  on_every_back_end({.absolute = 0.011}, [](Device& device) {
    Surface stretched = icosphere(4, 20);
    for (Vec3& vertex : stretched.vertices) vertex.x *= 3;
    const SearchSpace space = surface_space(device, stretched, {});
    Maps maps = space.upload(noise_frames(space, 40, 4));
    smooth_in_steps(space, maps, 8);
    const double estimated = estimate_smoothness(space, maps).fwhm;
    const double matching = matching_fwhm(space, estimated, 40);
    EXPECT_GT(smoothing_steps(space, estimated), 8);
    EXPECT_EQ(smoothing_steps(space, matching), 8);
    return std::vector{matching};
  });
}

TEST(Shuffles, StayWithinBlocksAndAreEquallyLikely) {
  const Shuffles shuffles(5, {.blocks = {0, 1, 0, 1, 0}});
  std::map<Shuffle, int> counts;
  for (int repetition = 0; repetition < 12000; ++repetition) ++counts[shuffles.draw(1, repetition)];
  const std::vector<Shuffle> all = shuffles.enumerate(matrix_of(5, {1, 2, 3, 4, 5}), 12);
  ASSERT_EQ(std::set(all.begin(), all.end()).size(), 12);
  for (const Shuffle& shuffle : all) EXPECT_NEAR(counts[shuffle], 1000, 120);
  EXPECT_EQ(Shuffles(6, {}).enumerate(matrix_of(6, {1, 1, 1, 0, 0, 0}), 20).size(), 20);
  EXPECT_EQ(Shuffles(6, {{0, 0, 1, 1, 2, 2}, true, true}).enumerate({6, 1}, 99).size(), 8);
  EXPECT_THROW(shuffles.enumerate(matrix_of(5, {1, 2, 3, 4, 5}), 11), Error);
}

TEST(CorrectedP, CountsAsFreeSurferDoes) {
  NullDistribution null;
  for (int k = 1; k <= 5000; ++k) null.repetitions.push_back({.largest = static_cast<double>(k)});
  const CorrectedP p_of = CorrectedP::of_clusters(null, 1);
  // From a published summary.
  EXPECT_EQ(p_of(4913.5), 0.0174);
  EXPECT_EQ(p_of.interval(4913.5), std::pair(0.015, 0.0198));
  EXPECT_EQ(p_of(9999), 0.0002);
  EXPECT_EQ(p_of.critical_value(0.05), 4750);
  EXPECT_NEAR(CorrectedP::of_clusters(null, 2)(4500.5), 0.19, 1e-12);
  null.counting = Counting::with_observed;
  EXPECT_EQ(CorrectedP::of_clusters(null, 1)(5000), 2.0 / 5001);
}

}  // namespace
}  // namespace gyrus::test
