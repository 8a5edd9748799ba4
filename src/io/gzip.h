#pragma once

#include "io/bytes.h"

namespace gyrus {

/// The most that a compressed file may unpack to.
inline constexpr size_t most_unpacked_bytes = size_t{16} << 30U;

bool is_gzip(std::string_view bytes);
Bytes gzip(std::string_view bytes);
Bytes gunzip(std::string_view packed);

}  // namespace gyrus
