#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace gyrus {

/// Threads that help with the loops of several callers at once. OpenMP would give each caller a team of its own, which
/// idles while that caller does serial work.
class ThreadPool {
 public:
  /// `threads` counts one caller.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Each caller takes the place of a helper.
  void set_callers(int count);
  /// Calls `piece` with each number below `count`, in any order. It may not throw.
  void run(int count, const std::function<void(int)>& piece);

 private:
  struct alignas(64) Loop {
    std::atomic<int> unclaimed = 0, unfinished = 0, workers = 0;
    std::atomic<bool> in_use = false;
    /// Only whoever has claimed a piece may read these, since the caller waits for that piece.
    const std::function<void(int)>* piece = nullptr;
    int count = 0;

    void work(const std::atomic<unsigned>* news);
  };

  void help(int rank);
  Loop* loop_with_fewest_workers();
  void announce();

  int threads_;
  std::array<Loop, 16> loops_;
  alignas(64) std::atomic<unsigned> news_ = 0;
  std::atomic<int> callers_ = 1;
  std::atomic<bool> ending_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace gyrus
