#include "compute/host_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace gyrus {
namespace {

constexpr size_t huge_page = size_t{2} << 20U;
constexpr size_t most_idle_bytes = size_t{768} << 20U;

/// Nothing is done to make or end it, so other globals may use it at any time.
constinit HostPool pool;

}  // namespace

HostPool& host_pool() { return pool; }

void* HostPool::reuse(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Block* best = nullptr;
  for (Block& block : blocks_) {
    const bool fits = block.idle_since > 0 && block.bytes >= bytes && block.bytes <= 2 * bytes;
    if (fits && (best == nullptr || block.bytes < best->bytes)) best = &block;
  }
  if (best == nullptr) return nullptr;
  best->idle_since = 0;
  idle_bytes_ -= best->bytes;
  return best->memory;
}

void* HostPool::take(size_t bytes, size_t alignment) {
  const bool large = bytes >= huge_page / 2 && bytes <= most_idle_bytes;
  if (large) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
  void* memory = large ? reuse(bytes) : nullptr;
  if (memory != nullptr) return memory;
  if (posix_memalign(&memory, large ? huge_page : alignment, std::max<size_t>(bytes, 1)) != 0) throw std::bad_alloc();
  if (large) {
    madvise(memory, bytes, MADV_HUGEPAGE);
    const std::scoped_lock lock(mutex_);
    if (auto* free = std::ranges::find(blocks_, nullptr, &Block::memory); free != blocks_.end())
      *free = {memory, bytes};
  }
  return memory;
}

void HostPool::give_back(void* memory) noexcept {
  if (memory == nullptr || reinterpret_cast<uintptr_t>(memory) % huge_page != 0) {
    std::free(memory);
    return;
  }
  const std::scoped_lock lock(mutex_);
  Block* block = std::ranges::find(blocks_, memory, &Block::memory);
  if (block == blocks_.end()) {
    std::free(memory);
    return;
  }
  block->idle_since = ++clock_;
  for (idle_bytes_ += block->bytes; idle_bytes_ > most_idle_bytes; *block = {}) {
    // Less one, the 0 of a block in use wraps round to come last.
    block = std::ranges::min_element(blocks_, {}, [](const Block& kept) { return kept.idle_since - 1; });
    idle_bytes_ -= block->bytes;
    std::free(block->memory);
  }
}

}  // namespace gyrus
