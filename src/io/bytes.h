#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "compute/portable.h"

namespace gyrus {

/// A file's contents.
using Bytes = std::string;

/// Copies `count` words of 1, 2, 4 or 8 bytes, reversing the bytes of each if asked.
void copy_words(void* to, const void* from, size_t count, size_t word_bytes, bool reverse);

/// Numbers are their own word; structs such as Vec3 and Int3 are made of 4-byte ones.
template <class T>
inline constexpr size_t word_bytes_of = std::is_arithmetic_v<T> ? sizeof(T) : 4;

/// Reads binary fields in sequence. Anything past the end is an Error, raised before memory is taken for it.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::endian order = std::endian::big)
      : bytes_(bytes), reverse_(order != std::endian::native) {}

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  std::string_view rest() const { return bytes_.substr(position_); }

  std::string_view take(i64 count, size_t size_of_each = 1) {
    if (count < 0 || static_cast<size_t>(count) > remaining() / size_of_each) {
      throw Error("the file is cut short or damaged at byte {}; copy or make it again", position_);
    }
    const std::string_view taken = bytes_.substr(position_, count * size_of_each);
    position_ += taken.size();
    return taken;
  }

  ByteReader& seek(i64 position) {
    position_ = 0;
    take(position);
    return *this;
  }

  template <class T>
  T read() {
    T value{};
    const char* from = take(sizeof(T)).data();
    auto* to = reinterpret_cast<char*>(&value);
    for (size_t k = 0; k < sizeof(T); ++k) to[k] = from[reverse_ ? k ^ (word_bytes_of<T> - 1) : k];
    return value;
  }

  template <class T>
  std::vector<T> read_array(i64 count) {
    const std::string_view from = take(count, sizeof(T));
    std::vector<T> values(count);
    copy_words(values.data(), from.data(), from.size() / word_bytes_of<T>, word_bytes_of<T>, reverse_);
    return values;
  }

  /// A field of `length` bytes, up to its first NUL.
  std::string read_text(i64 length) {
    const std::string_view field = take(length);
    return std::string(field.substr(0, field.find('\0')));
  }

  /// Without its newline.
  std::string_view read_line() {
    const size_t end = rest().find('\n');
    const std::string_view line = take(static_cast<i64>(end == std::string_view::npos ? remaining() : end + 1));
    return line.substr(0, end);
  }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
  bool reverse_;
};

class ByteWriter {
 public:
  explicit ByteWriter(std::endian order = std::endian::big) : reverse_(order != std::endian::native) {}

  template <class T>
  void write(const T& value) {
    const auto* from = reinterpret_cast<const char*>(&value);
    char ordered[sizeof(T)];
    for (size_t k = 0; k < sizeof(T); ++k) ordered[k] = from[reverse_ ? k ^ (word_bytes_of<T> - 1) : k];
    bytes_.append(ordered, sizeof(T));
  }

  template <class T>
  void write_array(const std::vector<T>& values) {
    const size_t start = bytes_.size();
    const size_t length = values.size() * sizeof(T);
    // With room for a footer, which would otherwise move the whole array.
    if (length > bytes_.capacity()) bytes_.reserve(start + length + 65536);
    bytes_.resize(start + length);
    copy_words(&bytes_[start], values.data(), length / word_bytes_of<T>, word_bytes_of<T>, reverse_);
  }

  void write_text(std::string_view text) { bytes_ += text; }

  /// A field of `length` bytes, padded with NULs.
  void write_text(std::string_view text, size_t length) {
    const size_t end = bytes_.size() + length;
    bytes_ += text.substr(0, length - 1);
    pad_to(end);
  }

  void pad_to(size_t position) { bytes_.resize(position, '\0'); }
  void reserve(size_t bytes) { bytes_.reserve(bytes); }
  Bytes finish() { return std::move(bytes_); }

 private:
  Bytes bytes_;
  bool reverse_;
};

}  // namespace gyrus
