#pragma once

#include <functional>
#include <memory>

#include "io/bytes.h"

namespace gyrus {

/// How commands read and write files. What one writes can be read back at once, from memory, while other threads
/// compress it, store it under a temporary name, and rename it in the order of writing. Since readers get the
/// file's very bytes, commands give the same result in one process as in many.
///
/// Reading unpacks gzip; writing packs names that end in .gz, .mgz, .m3z or .gcz. Copies share their files.
class Files {
 public:
  /// `written` is null for a read. A write starts only once the observer has returned.
  using Observer = std::function<void(const std::string& absolute_path, const Bytes* written)>;

  /// The limit for files whose reader sets none: surfaces, atlases, tables.
  static constexpr size_t most_bytes_by_default = size_t{2} << 30U;

  Files();

  /// A copy that tells `observer` of each access.
  Files observed_by(Observer observer) const;

  /// A file that holds or unpacks to more than `most_bytes` is refused, before memory is taken for it.
  std::shared_ptr<const Bytes> read(const std::string& path, size_t most_bytes = most_bytes_by_default) const;
  /// Up to `count` bytes, without unpacking the rest: enough to learn a size from a header.
  Bytes read_start(const std::string& path, size_t count) const;
  void write(const std::string& path, Bytes bytes) const;
  bool exists(const std::string& path) const;

  /// Waits until everything written is on disk, and throws if something could not be stored.
  void flush() const;

  /// `decoder(std::string_view)` of the file, with its name in front of any Error.
  template <class Decoder>
  auto decode(const std::string& path, const Decoder& decoder) const {
    const auto bytes = read(path);
    return about(path, [&] { return decoder(std::string_view(*bytes)); });
  }

  /// What `make()` works out from the file, remembered under `key` while the file's bytes stay in memory. One key
  /// stands for one type.
  template <class Make>
  auto derived(const std::string& path, const std::string& key, const Make& make) const {
    using Value = const decltype(make());
    return std::static_pointer_cast<Value>(derive(path, key, [&] { return std::make_shared<Value>(make()); }));
  }

 private:
  std::shared_ptr<const void> derive(const std::string& path, const std::string& key,
                                     const std::function<std::shared_ptr<const void>()>& make) const;

  class Store;
  std::shared_ptr<Store> store_;
  Observer observer_;
};

}  // namespace gyrus
