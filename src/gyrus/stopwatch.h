// Part of gyrus, Apache-2.0. Needs only C++11.
#pragma once

#include <chrono>

namespace gyrus {

/// Wall time since it was made. Kernels run behind the host, so time them with GpuTimer, or wait for them first.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gyrus
