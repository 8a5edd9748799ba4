#include "compute/host_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace gyrus {
namespace {

constexpr size_t huge_page = size_t{2} << 20U;
constexpr size_t most_idle_bytes = size_t{768} << 20U;

}  // namespace

HostPool::~HostPool() {
  for (const Block& block : idle_) std::free(block.memory);
}

void* HostPool::reuse(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto best = idle_.end();
  for (auto block = idle_.begin(); block != idle_.end(); ++block) {
    if (block->bytes >= bytes && block->bytes <= 2 * bytes && (best == idle_.end() || block->bytes < best->bytes))
      best = block;
  }
  if (best == idle_.end()) return nullptr;
  in_use_.splice(in_use_.begin(), idle_, best);
  return best->memory;
}

void* HostPool::take(size_t bytes) {
  const bool large = bytes >= huge_page / 2;
  const size_t alignment = large ? huge_page : 64;
  const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  if (void* reused = large ? reuse(rounded) : nullptr) return reused;
  void* memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  if (large) {
    madvise(memory, rounded, MADV_HUGEPAGE);
    const std::scoped_lock lock(mutex_);
    in_use_.push_front({memory, rounded});
  }
  return memory;
}

void HostPool::give_back(void* memory) noexcept {
  const std::scoped_lock lock(mutex_);
  const auto block = std::ranges::find(in_use_, memory, &Block::memory);
  if (block == in_use_.end()) {
    std::free(memory);
    return;
  }
  idle_.splice(idle_.begin(), in_use_, block);
  size_t idle_bytes = 0;
  for (const Block& kept : idle_) idle_bytes += kept.bytes;
  for (; idle_bytes > most_idle_bytes; idle_.pop_back()) {
    idle_bytes -= idle_.back().bytes;
    std::free(idle_.back().memory);
  }
}

}  // namespace gyrus
