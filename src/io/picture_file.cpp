#include "io/picture_file.h"

#include <algorithm>
#include <cstdlib>

#include "io/gzip.h"

namespace {

/// Several times as fast as stb's own packer.
unsigned char* pack_for_stb(const unsigned char* bytes, int size, int* packed_size, int /*quality*/) {
  const gyrus::Bytes packed = gyrus::zlib_pack({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
  auto* copy = static_cast<unsigned char*>(std::malloc(packed.size()));
  if (copy != nullptr) std::ranges::copy(packed, copy);
  *packed_size = static_cast<int>(packed.size());
  return copy;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS pack_for_stb
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

namespace gyrus {
namespace {

constexpr int channels = 3;
static_assert(sizeof(Colour) == channels);

void append(void* bytes, void* data, int size) {
  static_cast<Bytes*>(bytes)->append(static_cast<const char*>(data), size);
}

}  // namespace

Bytes encode_png(const Picture& picture) {
  Bytes bytes;
  if (stbi_write_png_to_func(append, &bytes, picture.width, picture.height, channels, picture.pixels.data(), 0) == 0)
    throw std::bad_alloc();
  return bytes;
}

Bytes encode_jpeg(const Picture& picture) {
  constexpr int quality = 92;  // above 90, colours keep their full resolution
  Bytes bytes;
  if (stbi_write_jpg_to_func(append, &bytes, picture.width, picture.height, channels, picture.pixels.data(), quality) ==
      0)
    throw std::invalid_argument("an empty picture");
  return bytes;
}

}  // namespace gyrus
