#include "compute/primitives.h"

#include <gtest/gtest.h>

#include <numeric>

#include "compute/primitives_kernels.h"
#include "compute/random.h"
#include "support/back_ends.h"

namespace gyrus::test {
namespace {

TEST(Primitives, FillTakesValuesOfAnySize) {
  on_every_back_end({}, [](Device& device) {
    EXPECT_EQ(filled<u8>(device, 7, 9).download(), std::vector<u8>(7, 9));
    EXPECT_EQ(filled<float>(device, 300, 1.5F).download(), std::vector<float>(300, 1.5F));
    const auto points = filled<Vec3>(device, 5, {1, 2, 3}).download();
    EXPECT_EQ(points, std::vector<Vec3>(5, {1, 2, 3}));
    return numbers(points);
  });
}

TEST(Primitives, ScanEndsWithTheTotal) {
  on_every_back_end({}, [](Device& device) {
    const auto starts = exclusive_scan(device, count_up(device, 5000)).download();
    EXPECT_EQ(starts.size(), 5001);
    for (int i = 0; i <= 5000; i += 125) EXPECT_EQ(starts[i], i * (i - 1) / 2);
    EXPECT_EQ(exclusive_scan(device, {}).download(), std::vector<i32>{0});
    return numbers(starts);
  });
}

TEST(Primitives, SortIsStable) {
  std::vector<u64> keys(20000);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = random_bits(1, i % 777) >> 31U;
  std::vector<i32> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](i32 i) { return keys[i]; });
  on_every_back_end({}, [&](Device& device) {
    Buffer<u64> sorted(device, keys);
    Buffer<i32> order = count_up(device, sorted.size());
    stable_sort_by_key(device, sorted, order, 33);
    EXPECT_EQ(order.download(), expected);
    EXPECT_TRUE(std::ranges::is_sorted(sorted.download()));
    return numbers(order.download());
  });
}

TEST(Primitives, SelectionKeepsOrder) {
  std::vector<u8> flags(1001);
  const std::vector<i32> expected{0, 31, 32, 500, 1000};
  for (const i32 i : expected) flags[i] = 7;
  on_every_back_end({}, [&](Device& device) {
    const auto found = indices_where(device, Buffer<u8>(device, flags)).download();
    EXPECT_EQ(found, expected);
    return numbers(found);
  });
}

TEST(Primitives, RangeAndHistogramSkipWhatIsNotFinite) {
  std::vector<float> values(100000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = random_normal(3, i);
  const auto [lowest, highest] = std::ranges::minmax(values);
  values.push_back(NAN);
  values.push_back(INFINITY);
  on_every_back_end({1}, [&, low = lowest, high = highest](Device& device) {
    const Buffer<float> buffer(device, values);
    const ValueRange range = value_range(device, buffer);
    EXPECT_EQ(range.low, low);
    EXPECT_EQ(range.high, high);
    const Histogram counts = histogram(device, buffer, range, 200);
    EXPECT_EQ(counts.total(), 100000);
    EXPECT_NEAR(counts.quantile(0.5), 0, 0.02);
    EXPECT_NEAR(counts.quantile(0.8413), 1, 0.02);
    return numbers(counts.counts);
  });
}

TEST(Device, AReplayKeepsTheArgumentsThatWereRecorded) {
  on_every_back_end({}, [](Device& device) {
    auto values = filled<u32>(device, 100);
    u32 value = 5;
    const auto replay = device.record([&] { launch(device, values.size(), FillWords<u32>{values, value}); });
    value = 6;
    EXPECT_EQ(values.download_one(99), 0);
    replay();
    EXPECT_EQ(values.download_one(99), 5);
    EXPECT_THROW(device.record([&] { values.download(); }), std::logic_error);
    return numbers(values.download());
  });
}

}  // namespace
}  // namespace gyrus::test
