#pragma once

#include <list>
#include <mutex>

namespace gyrus {

/// Memory aligned for vectors. Large blocks are kept for reuse, up to a limit, because the page faults of a fresh
/// volume cost more than most kernels on it.
class HostPool {
 public:
  HostPool() = default;
  HostPool(const HostPool&) = delete;
  HostPool& operator=(const HostPool&) = delete;
  ~HostPool();

  void* take(size_t bytes);
  void give_back(void* memory) noexcept;

 private:
  struct Block {
    void* memory;
    size_t bytes;
  };

  void* reuse(size_t bytes);

  std::mutex mutex_;
  /// The large blocks only; the idle ones with the most recently used first.
  std::list<Block> in_use_, idle_;
};

}  // namespace gyrus
