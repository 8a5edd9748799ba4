#include "io/gzip.h"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <system_error>

namespace gyrus {
namespace {

constexpr size_t deflate_best_ratio = 1032;

Error damaged() { return Error("the compressed data is cut short or damaged; copy the file again"); }

/// Nothing if the members need more than `size` bytes.
std::optional<Bytes> unpack_within(std::string_view packed, size_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> unpacker(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!unpacker) throw std::bad_alloc();
  Bytes bytes(size, '\0');
  size_t filled = 0;
  while (is_gzip(packed)) {
    size_t used = 0;
    size_t made = 0;
    const auto result = libdeflate_gzip_decompress_ex(unpacker.get(), packed.data(), packed.size(), &bytes[filled],
                                                      size - filled, &used, &made);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return {};
    if (result != LIBDEFLATE_SUCCESS) throw damaged();
    filled += made;
    packed.remove_prefix(used);
  }
  bytes.resize(filled);
  return bytes;
}

/// Unpacks into a small window, with zlib since libdeflate cannot stream.
size_t measure(std::string_view packed, size_t most_bytes) {
  constexpr int gzip_framing = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_framing) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::vector<Bytef> window(size_t{1} << 18U);
  for (size_t size = 0; size <= most_bytes;) {
    const auto offered = static_cast<uInt>(std::min<size_t>(packed.size(), UINT_MAX));
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = offered;
    stream.next_out = window.data();
    stream.avail_out = static_cast<uInt>(window.size());
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) throw damaged();
    packed.remove_prefix(offered - stream.avail_in);
    size += window.size() - stream.avail_out;
    if (result != Z_STREAM_END) continue;
    if (!is_gzip(packed) && size <= most_bytes) return size;
    inflateReset(&stream);
  }
  throw Error("it unpacks to more than the {} MiB that such a file may have", most_bytes >> 20U);
}

Bytes pack(std::string_view bytes, decltype(&libdeflate_gzip_compress) compress) {
  constexpr int fastest = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer(
      libdeflate_alloc_compressor(fastest), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(packer.get(), bytes.size());  // the longer of the two framings
  const auto packed = std::make_unique_for_overwrite<char[]>(bound);
  return {packed.get(), compress(packer.get(), bytes.data(), bytes.size(), packed.get(), bound)};
}

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B\x08"); }

Bytes gzip(std::string_view bytes) { return pack(bytes, libdeflate_gzip_compress); }

Bytes zlib_pack(std::string_view bytes) { return pack(bytes, libdeflate_zlib_compress); }

Bytes zlib_unpack(std::string_view packed, size_t size) {
  if (is_gzip(packed)) return gunzip(packed, size);
  if (size > deflate_best_ratio * packed.size()) throw damaged();
  Bytes bytes(size, '\0');
  uLongf made = size;
  if (uncompress(reinterpret_cast<Bytef*>(bytes.data()), &made, reinterpret_cast<const Bytef*>(packed.data()),
                 packed.size()) != Z_OK ||
      made != size) {
    throw damaged();
  }
  return bytes;
}

Bytes gunzip(std::string_view packed, size_t most_bytes) {
  // The trailer holds the last member's size, or noise in a file cut short: trust it only where little is at stake.
  constexpr size_t most_on_trust = size_t{1} << 28U;
  const size_t stated = ByteReader(packed, std::endian::little).seek(static_cast<i64>(packed.size()) - 4).read<u32>();
  std::optional<Bytes> bytes;
  if (stated <= std::min({most_bytes, most_on_trust, deflate_best_ratio * packed.size()}))
    bytes = unpack_within(packed, stated);
  if (!bytes) bytes = unpack_within(packed, measure(packed, most_bytes));
  if (!bytes) throw damaged();
  return std::move(*bytes);
}

Bytes unpacked_start_of_file(const std::string& path, size_t count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw Error("cannot open it: {}", std::generic_category().message(errno));
  Bytes bytes(count, '\0');
  bytes.resize(gzfread(bytes.data(), 1, count, file.get()));
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw Error("cannot read it: {}", std::generic_category().message(errno));
  if (status != Z_OK) throw damaged();
  return bytes;
}

}  // namespace gyrus
