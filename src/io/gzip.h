#pragma once

#include "io/bytes.h"

namespace gyrus {

bool is_gzip(std::string_view bytes);
Bytes gzip(std::string_view bytes);
/// Refuses a stream of more than `most_bytes` without taking memory for it.
Bytes gunzip(std::string_view packed, size_t most_bytes);
/// The same compression in zlib's framing, as inside PNG and GIFTI files.
Bytes zlib_pack(std::string_view bytes);
/// Of exactly `size` bytes. Some writers use gzip's framing here.
Bytes zlib_unpack(std::string_view packed, size_t size);
/// Of a file that may or may not be packed.
Bytes unpacked_start_of_file(const std::string& path, size_t count);

}  // namespace gyrus
