// Random numbers keyed by a seed and an index, so that no draw depends on the order of the others.
#pragma once

#include "compute/math.h"

namespace gyrus {

/// The SplitMix64 finaliser (Steele, Lea and Flood 2014).
GYRUS_HD constexpr u64 mix_bits(u64 bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}

GYRUS_HD constexpr u64 random_bits(u64 seed, u64 index) {
  return mix_bits(mix_bits(seed + 0x9E3779B97F4A7C15ULL) + (index + 1) * 0x9E3779B97F4A7C15ULL);
}

/// In [0, 1).
GYRUS_HD constexpr float random_uniform(u64 seed, u64 index) {
  return static_cast<float>(random_bits(seed, index) >> 40U) * 0x1p-24F;
}

GYRUS_HD inline float random_normal(u64 seed, u64 index) {
  const u64 bits = random_bits(seed, index);
  const float above_zero = static_cast<float>((bits >> 40U) + 1) * 0x1p-24F;
  const float turn = static_cast<float>(bits & 0xFFFFFFU) * 0x1p-24F;
  return std::sqrt(-2 * std::log(above_zero)) * std::cos(static_cast<float>(2 * pi) * turn);
}

}  // namespace gyrus
