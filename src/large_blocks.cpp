// The programs' own operator new. Files, volumes and downloads are vectors of tens of megabytes, and the page faults
// of fresh ones took longer than the GPU's work, so they come from the pool.
#include "compute/host_pool.h"

void* operator new(size_t bytes) { return gyrus::host_pool().take(bytes, alignof(std::max_align_t)); }
void operator delete(void* memory) noexcept { gyrus::host_pool().give_back(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { gyrus::host_pool().give_back(memory); }
