#include <gtest/gtest.h>

#include "compute/allowed_threads.h"
#include "compute/host_pool.h"
#include "compute/thread_pool.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"

namespace gyrus::test {
namespace {

TEST(ThreadPool, EveryPieceRunsOnceWhileCallersComeAndGo) {
  ThreadPool pool(5);
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 3; ++caller) {
    callers.emplace_back([&, caller] {
      for (int round = 0; round < 2000; ++round) {
        if (round % 100 == 0) pool.set_callers(1 + (caller + round / 100) % 5);
        std::vector<int> calls(round % 40);
        pool.run(static_cast<int>(calls.size()), [&](int piece) { ++calls[piece]; });
        ASSERT_EQ(calls, std::vector<int>(calls.size(), 1));
      }
    });
  }
}

TEST(ThreadPool, HelpersTakePart) {
  ThreadPool pool(3);
  std::atomic<int> arrived = 0;
  // Each piece waits for the others, so this ends only if three threads run them.
  pool.run(3, [&](int /*piece*/) {
    for (++arrived; arrived < 3;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 3);
}

TEST(AllowedThreads, TheTightestQuotaAboveTheProcessCounts) {
  const TemporaryFolder root;
  const auto quota_with = [&](const std::vector<std::pair<std::string, std::string>>& contents) {
    const Files files;
    for (const auto& [name, text] : contents) {
      make_folders(folder_of(root.path() + name));
      files.write(root.path() + name, text);
    }
    files.flush();
    return control_group_quota(root.path());
  };
  EXPECT_EQ(quota_with({{"/proc/self/cgroup", "0::/pod/job\n"}, {"/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n"}}),
            std::nullopt);
  EXPECT_EQ(
      quota_with({{"/sys/fs/cgroup/pod/cpu.max", "250000 100000\n"}, {"/sys/fs/cgroup/cpu.max", "800000 100000\n"}}),
      2.5);
  EXPECT_EQ(quota_with({{"/proc/self/cgroup", "5:memory:/a\n4:cpu,cpuacct:/a\n"},
                        {"/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "50000\n"},
                        {"/sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n"}}),
            0.5);
}

TEST(HostPool, ALargeBlockIsReusedOnlyOnceItIsGivenBack) {
  constexpr size_t bytes = size_t{300} << 20U;
  void* first = host_pool().take(bytes, 64);
  void* second = host_pool().take(bytes, 64);
  EXPECT_NE(first, second);
  host_pool().give_back(first);
  EXPECT_EQ(host_pool().take(bytes, 64), first);
  host_pool().give_back(first);
  host_pool().give_back(second);
}

}  // namespace
}  // namespace gyrus::test
