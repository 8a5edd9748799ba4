// Integer atomics for kernels, on i32, u32, i64 and u64. Each returns the old value. There are none for floats,
// whose sums would depend on order: accumulate in fixed point, or compare `ordered_bits`.
#pragma once

#include <cstring>
#include <type_traits>

#include "compute/portable.h"

namespace gyrus {

template <class T>
using Same = std::type_identity_t<T>;

#ifdef __CUDA_ARCH__
namespace detail {
// CUDA's 64-bit atomics are declared for long long, which is not int64_t on Linux.
template <class T>
using CudaInteger =
    std::conditional_t<sizeof(T) == 4, T, std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>;
template <class T>
using CudaBits = std::make_unsigned_t<CudaInteger<T>>;
}  // namespace detail
#endif

template <class T>
GYRUS_HD T atomic_load(const T& target) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(&target);
#else
  return __atomic_load_n(&target, __ATOMIC_RELAXED);
#endif
}

template <class T>
GYRUS_HD T atomic_add(T& target, Same<T> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<detail::CudaBits<T>*>(&target), static_cast<detail::CudaBits<T>>(value));
#else
  return __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

template <class T>
GYRUS_HD T atomic_or(T& target, Same<T> value) {
#ifdef __CUDA_ARCH__
  return atomicOr(reinterpret_cast<detail::CudaBits<T>*>(&target), static_cast<detail::CudaBits<T>>(value));
#else
  return __atomic_fetch_or(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Stores `value` if the target holds `expected`.
template <class T>
GYRUS_HD T atomic_compare_exchange(T& target, Same<T> expected, Same<T> value) {
#ifdef __CUDA_ARCH__
  using Bits = detail::CudaBits<T>;
  return atomicCAS(reinterpret_cast<Bits*>(&target), static_cast<Bits>(expected), static_cast<Bits>(value));
#else
  __atomic_compare_exchange_n(&target, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class T>
GYRUS_HD T atomic_min(T& target, Same<T> value) {
  T old = atomic_load(target);
#ifdef __CUDA_ARCH__
  return value < old
             ? atomicMin(reinterpret_cast<detail::CudaInteger<T>*>(&target), static_cast<detail::CudaInteger<T>>(value))
             : old;
#else
  while (value < old && !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
#endif
}

template <class T>
GYRUS_HD T atomic_max(T& target, Same<T> value) {
  T old = atomic_load(target);
#ifdef __CUDA_ARCH__
  return value > old
             ? atomicMax(reinterpret_cast<detail::CudaInteger<T>*>(&target), static_cast<detail::CudaInteger<T>>(value))
             : old;
#else
  while (value > old && !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
#endif
}

/// Bits that sort as the floats do.
GYRUS_HD inline u32 ordered_bits(float value) {
  u32 bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits >> 31U) != 0 ? ~bits : bits | 0x80000000U;
}

GYRUS_HD inline float from_ordered_bits(u32 ordered) {
  const u32 bits = (ordered >> 31U) != 0 ? ordered & 0x7FFFFFFFU : ~ordered;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace gyrus
