#pragma once

#include <limits>

#include "compute/kernel.h"

namespace gyrus {

template <class To, class From>
struct ConvertValues {
  View<const From> from;
  View<To> to;
  GYRUS_HD void operator()(int i) const {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_floating_point_v<To>) {
      to[i] = static_cast<To>(from[i]);
    } else if constexpr (std::is_floating_point_v<From>) {
      // 2^31 - 128 is the largest float that an i32 holds.
      const float highest = sizeof(To) == 4 ? 2147483520.F : static_cast<float>(Limits::max());
      const float value = std::isnan(from[i]) ? 0 : std::clamp(from[i], static_cast<float>(Limits::min()), highest);
      to[i] = static_cast<To>(value + (value < 0 ? -0.5F : 0.5F));
    } else {
      to[i] = static_cast<To>(std::clamp<i32>(from[i], Limits::min(), Limits::max()));
    }
  }
};
GYRUS_KERNEL(ConvertValues<u8, i16>);
GYRUS_KERNEL(ConvertValues<u8, i32>);
GYRUS_KERNEL(ConvertValues<u8, float>);
GYRUS_KERNEL(ConvertValues<i16, u8>);
GYRUS_KERNEL(ConvertValues<i16, i32>);
GYRUS_KERNEL(ConvertValues<i16, float>);
GYRUS_KERNEL(ConvertValues<i32, u8>);
GYRUS_KERNEL(ConvertValues<i32, i16>);
GYRUS_KERNEL(ConvertValues<i32, float>);
GYRUS_KERNEL(ConvertValues<float, u8>);
GYRUS_KERNEL(ConvertValues<float, i16>);
GYRUS_KERNEL(ConvertValues<float, i32>);

}  // namespace gyrus
