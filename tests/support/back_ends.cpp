#include "support/back_ends.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "compute/profile.h"

namespace gyrus::test {
namespace {

/// Null where there is no GPU, which is a failure if GYRUS_REQUIRE_GPU is set.
Device* gpu() {
  static const std::unique_ptr<Device> device =
      list_cuda_devices().empty() && std::getenv("GYRUS_REQUIRE_GPU") == nullptr ? nullptr : make_cuda_device();
  return device.get();
}

Profile& compared_kernels() {
  static Profile profile;
  return profile;
}

void expect_close(const std::vector<double>& expected, const std::vector<double>& found, Tolerance tolerance) {
  ASSERT_EQ(found.size(), expected.size());
  size_t outliers = 0;
  double largest = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double gap = found[i] == expected[i] ? 0 : std::abs(found[i] - expected[i]);
    outliers += gap <= tolerance.absolute ? 0 : 1;
    largest = std::max(largest, gap);
  }
  EXPECT_LE(static_cast<double>(outliers), tolerance.outlier_share * static_cast<double>(expected.size()))
      << outliers << " of " << expected.size() << " differ from the CPU's, by up to " << largest;
}

/// A whole run fails if some kernel took part in no comparison.
class KernelCoverage : public testing::Environment {
 public:
  void TearDown() override {
    std::printf("Back ends compared: CPU, shuffled CPU, %s\n", gpu() != nullptr ? gpu()->name().c_str() : "no GPU");
    if (GTEST_FLAG_GET(filter) != "*") return;
    std::set<std::string> launched;
    for (const Profile::Event& event : compared_kernels().events()) launched.insert(event.name);
    size_t compared = 0;
    for (const KernelRecord* kernel : registered_kernels()) {
      compared += launched.count(kernel->name);
      EXPECT_TRUE(launched.contains(kernel->name))
          << "no on_every_back_end test launches " << kernel->name << " of " << kernel->file;
      EXPECT_EQ(kernel->launch_on_cuda != nullptr, has_cuda_back_end())
          << kernel->name << " is not in a *_kernels.h file";
    }
    std::printf("Kernels compared: %zu of %zu\n", compared, registered_kernels().size());
  }
};

}  // namespace

Device& cpu() {
  static const auto device = make_cpu_device();
  return *device;
}

void on_every_back_end(Tolerance tolerance, const std::function<std::vector<double>(Device&)>& body) {
  static const auto threaded = make_cpu_device(2);
  static const auto shuffling = make_profiling_device(make_shuffling_device(), compared_kernels());
  const std::vector<double> expected = body(*threaded);
  EXPECT_FALSE(expected.empty());
  for (Device* device : {shuffling.get(), gpu()}) {
    if (device == nullptr) continue;
    SCOPED_TRACE(device->name());
    expect_close(expected, body(*device), device->is_gpu() ? tolerance : Tolerance{});
  }
}

}  // namespace gyrus::test

int main(int count, char** values) {
  testing::InitGoogleTest(&count, values);
  testing::AddGlobalTestEnvironment(new gyrus::test::KernelCoverage);
  return RUN_ALL_TESTS();
}
