#include "io/gzip.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

namespace gyrus {

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B\x08"); }

Bytes gzip(std::string_view bytes) {
  constexpr int fastest = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer(
      libdeflate_alloc_compressor(fastest), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(packer.get(), bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);
  return {packed.get(), libdeflate_gzip_compress(packer.get(), bytes.data(), bytes.size(), packed.get(), bound)};
}

Bytes gunzip(std::string_view packed) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> unpacker(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!unpacker) throw std::bad_alloc();
  // The trailer holds the size of the last member. In a file cut short it is noise, hence the bound of deflate's ratio.
  const size_t stated = ByteReader(packed, std::endian::little).seek(static_cast<i64>(packed.size()) - 4).read<u32>();
  Bytes bytes(stated / 1032 <= packed.size() && stated < (size_t{1} << 28U) ? stated : 4 * packed.size(), '\0');
  size_t filled = 0;
  while (is_gzip(packed)) {
    size_t used = 0;
    size_t made = 0;
    const auto result = libdeflate_gzip_decompress_ex(unpacker.get(), packed.data(), packed.size(), &bytes[filled],
                                                      bytes.size() - filled, &used, &made);
    if (result == LIBDEFLATE_SUCCESS) {
      filled += made;
      packed.remove_prefix(used);
    } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
      throw Error("the compressed data is cut short or damaged; copy the file again");
    } else if (bytes.size() >= most_unpacked_bytes) {
      throw Error("it unpacks to more than the limit of {} GiB", most_unpacked_bytes >> 30U);
    } else {
      bytes.resize(std::min(2 * bytes.size() + 4096, most_unpacked_bytes));
    }
  }
  bytes.resize(filled);
  return bytes;
}

}  // namespace gyrus
