#pragma once

#include <functional>
#include <vector>

namespace gyrus {

/// Runs `task(index)` on up to `lanes` threads, each after its prerequisites, which have lower indices. Of those
/// that are ready, the one with the longest chain after it goes first. After a failure no task starts, and the
/// first exception is thrown again once the running ones have ended.
void run_in_dependency_order(const std::vector<std::vector<int>>& prerequisites, int lanes,
                             const std::function<void(int)>& task);

}  // namespace gyrus
