#pragma once

#include "compute/buffer.h"

namespace gyrus {
namespace detail {

template <class Kernel, class... Total>
inline void run_indices(const Kernel& kernel, Int3 extent, i64 begin, i64 end, Total&... total) {
  if constexpr (is_grid_kernel<Kernel>) {
    for (i64 row = begin / extent.x; row * extent.x < end; ++row) {
      const int y = static_cast<int>(row % extent.y);
      const int z = static_cast<int>(row / extent.y);
      const int stop = static_cast<int>(std::min<i64>(extent.x, end - row * extent.x));
#pragma GCC ivdep
      for (int x = static_cast<int>(std::max<i64>(0, begin - row * extent.x)); x < stop; ++x) kernel(x, y, z, total...);
    }
  } else {
    const int stop = static_cast<int>(end);
#pragma GCC ivdep
    for (int index = static_cast<int>(begin); index < stop; ++index) kernel(index, total...);
  }
}

template <class Kernel>
void cpu_loop(const void* erased, Int3 extent, i64 begin, i64 end, [[maybe_unused]] double* totals) {
  // A local copy lets the compiler keep the kernel's members in registers across its stores.
  const Kernel kernel = *static_cast<const Kernel*>(erased);
  if constexpr (sum_count<Kernel>() == 0) {
    run_indices(kernel, extent, begin, end);
  } else {
    Sums<Kernel::sums> total{};
    run_indices(kernel, extent, begin, end, total);
    std::copy(total.begin(), total.end(), totals);
  }
}

#if defined(__x86_64__)
template <class Kernel>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,popcnt")]] void cpu_loop_avx2(const void* erased, Int3 extent, i64 begin,
                                                                             i64 end, double* totals) {
  cpu_loop<Kernel>(erased, extent, begin, end, totals);
}
#endif

template <class Kernel>
Launch::CpuLoop best_cpu_loop() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return cpu_loop_avx2<Kernel>;
#endif
  return cpu_loop<Kernel>;
}

template <class Kernel, class Extent>
void submit(Device& device, Extent extent, const Kernel& kernel, double* totals) {
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) < 4000 && sum_count<Kernel>() <= most_sums);
  static_assert(is_grid_kernel<Kernel> == std::is_same_v<Extent, Int3>, "grid kernels take an Int3, others a count");
  Int3 sizes;
  if constexpr (is_grid_kernel<Kernel>) {
    sizes = each_max(extent, {0, 0, 0});
  } else {
    sizes = {std::max(static_cast<int>(extent), 0), 1, 1};
  }
  device.submit(
      {&kernel_record<Kernel>, best_cpu_loop<Kernel>(), &kernel, sizeof kernel, sizes, sum_count<Kernel>(), totals});
}

}  // namespace detail

/// Runs a kernel for every index below `extent`: a count, or an Int3 for a kernel over (x, y, z).
template <class Kernel, class Extent>
void launch(Device& device, Extent extent, const Kernel& kernel) {
  static_assert(detail::sum_count<Kernel>() == 0, "summing kernels go to sum or sum_into");
  detail::submit(device, extent, kernel, nullptr);
}

/// Runs a summing kernel and leaves its totals on the device, with no wait.
template <class Kernel, class Extent>
void sum_into(Device& device, Extent extent, const Kernel& kernel, View<double> totals) {
  detail::submit(device, extent, kernel, totals.data());
}

/// Runs a summing kernel and waits for its totals. They are added in a fixed order.
template <class Kernel, class Extent>
Sums<Kernel::sums> sum(Device& device, Extent extent, const Kernel& kernel) {
  Buffer<double> on_device(device, Kernel::sums);
  sum_into(device, extent, kernel, on_device);
  Sums<Kernel::sums> totals{};
  on_device.download_to(totals);
  return totals;
}

}  // namespace gyrus
