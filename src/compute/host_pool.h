#pragma once

#include <array>
#include <cstddef>
#include <mutex>

namespace gyrus {

/// Large blocks are huge pages, and are kept for reuse, up to a limit, because the page faults of a fresh volume cost
/// more than most kernels on it. It never calls operator new, which may be built on it.
class HostPool {
 public:
  void* take(size_t bytes, size_t alignment);
  void give_back(void* memory) noexcept;

 private:
  struct Block {
    void* memory = nullptr;
    size_t bytes = 0;
    /// When it was given back, or 0 while it is in use.
    size_t idle_since = 0;
  };

  void* reuse(size_t bytes);

  std::mutex mutex_;
  /// Any further blocks are simply freed.
  std::array<Block, 512> blocks_{};
  size_t clock_ = 0, idle_bytes_ = 0;
};

HostPool& host_pool();

}  // namespace gyrus
