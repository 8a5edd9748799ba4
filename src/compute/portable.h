#pragma once

#include <cstdint>

/// Marks a function that kernels may call on either back end.
#ifdef __CUDACC__
#define GYRUS_HD __host__ __device__
#else
#define GYRUS_HD
#endif

namespace gyrus {

using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

}  // namespace gyrus
