// For a GYRUS_TUNED_KERNEL whose CPU form is tuned too. Such a kernel has no body for one index: a function
// `void run(const Kernel&, int begin, int end)` takes a whole range, and so can keep many indices in SIMD lanes
// through an inner loop. An index's result may not depend on the range that it comes in.
#pragma once

#include "compute/buffer.h"

namespace gyrus {
namespace detail {

template <auto Run, class Kernel>
[[gnu::flatten]] void range_loop(const void* erased, Int3 /*extent*/, i64 begin, i64 end, double* /*totals*/) {
  const Kernel kernel = *static_cast<const Kernel*>(erased);
  Run(kernel, static_cast<int>(begin), static_cast<int>(end));
}

#if defined(__x86_64__)
template <auto Run, class Kernel>
[[gnu::flatten, gnu::target("avx2,fma")]] void range_loop_avx2(const void* erased, Int3 extent, i64 begin, i64 end,
                                                               double* totals) {
  range_loop<Run, Kernel>(erased, extent, begin, end, totals);
}

template <auto Run, class Kernel>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,fma")]] void range_loop_avx512(const void* erased, Int3 extent,
                                                                                      i64 begin, i64 end,
                                                                                      double* totals) {
  range_loop<Run, Kernel>(erased, extent, begin, end, totals);
}
#endif

template <auto Run, class Kernel>
Launch::CpuLoop best_range_loop() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) return range_loop_avx512<Run, Kernel>;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return range_loop_avx2<Run, Kernel>;
#endif
  return range_loop<Run, Kernel>;
}

}  // namespace detail

/// Runs the indices below `count`: on the CPU through `Run`, on the GPU through the kernel's own launcher.
template <auto Run, class Kernel>
void launch_ranges(Device& device, int count, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) < 4000);
  device.submit(
      {&kernel_record<Kernel>, detail::best_range_loop<Run, Kernel>(), &kernel, sizeof kernel, {count, 1, 1}});
}

}  // namespace gyrus
