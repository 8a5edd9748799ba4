#include "io/files.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "io/gzip.h"
#include "io/path.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string system_error() { return std::generic_category().message(errno); }

bool wants_gzip(const std::string& path) {
  return std::ranges::any_of(std::array{".gz", ".mgz", ".m3z", ".gcz"},
                             [&](const char* ending) { return has_ending(path, ending); });
}

Bytes load(const std::string& path, size_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw Error("cannot open it: {}", system_error());
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) throw Error("cannot read it: {}", error.message());
  if (size > most_bytes) throw Error("it is larger than the {} MiB that such a file may have", most_bytes >> 20U);
  Bytes bytes(size, '\0');
  if (std::fread(bytes.data(), 1, size, file.get()) != size) throw Error("cannot read it: {}", system_error());
  return is_gzip(bytes) ? gunzip(bytes, most_bytes) : std::move(bytes);
}

/// `name` is for the message.
void save(const std::string& path, std::string_view bytes, const std::string& name) {
  File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fclose(file.release()) != 0) {
    throw cannot_write(name);
  }
}

/// A failure of the write before stops this one too, so that no later result stands without the earlier.
void save_then_rename(const std::string& path, const std::string& temporary, const Bytes& bytes,
                      const std::shared_future<void>& previous) {
  try {
    wants_gzip(path) ? save(temporary, gzip(bytes), path) : save(temporary, bytes, path);
    if (previous.valid()) previous.get();
    if (std::rename(temporary.c_str(), path.c_str()) != 0) throw cannot_write(path);
  } catch (...) {
    std::remove(temporary.c_str());
    throw;
  }
}

bool is_ready(const std::shared_future<void>& future) {
  return !future.valid() || future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

class Files::Store {
 public:
  std::shared_ptr<const Bytes> find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, path, &Entry::path);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->bytes;
  }

  void remember(const std::string& path, const std::shared_ptr<const Bytes>& bytes) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::find(entries_, path, &Entry::path) == entries_.end()) add({path, bytes, {}});
  }

  void write(const std::string& path, const std::shared_ptr<const Bytes>& bytes) {
    const std::scoped_lock lock(mutex_);
    // After a failure nothing more would be stored, so the work may as well stop.
    if (last_write_.valid() && is_ready(last_write_)) last_write_.get();
    // Several stores may be at work in one process.
    static std::atomic<int> writes = 0;
    const std::string temporary = format("{}/.gyrus-{}-{}.tmp", folder_of(path), getpid(), ++writes);
    // Moved out of the closure, which would otherwise keep every file in memory for as long as the future lives.
    last_write_ = std::async(std::launch::async, [path, temporary, held = bytes, previous = last_write_]() mutable {
      save_then_rename(path, temporary, *std::exchange(held, nullptr), std::exchange(previous, {}));
    });
    entries_.remove_if([&](const Entry& entry) { return entry.path == path; });
    add({path, bytes, last_write_});
  }

  /// With an empty `value` it only looks.
  std::shared_ptr<const void> keep(const std::shared_ptr<const Bytes>& source, const std::string& key,
                                   std::shared_ptr<const void> value = {}) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, source, &Entry::bytes);
    if (found == entries_.end()) return value;
    std::shared_ptr<const void>& kept = found->derived[key];
    return kept ? kept : kept = std::move(value);
  }

  void flush() {
    std::unique_lock lock(mutex_);
    const std::shared_future<void> last = last_write_;
    lock.unlock();
    if (last.valid()) last.get();
  }

 private:
  struct Entry {
    std::string path;
    std::shared_ptr<const Bytes> bytes;
    std::shared_future<void> stored;
    std::map<std::string, std::shared_ptr<const void>> derived;
  };

  /// Past the allowance, forgets the files that are on disk and were used longest ago.
  void add(Entry entry) {
    constexpr size_t allowance = size_t{512} << 20U;
    entries_.push_front(std::move(entry));
    size_t held = 0;
    entries_.remove_if(
        [&](const Entry& kept) { return (held += kept.bytes->size()) > allowance && is_ready(kept.stored); });
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::shared_future<void> last_write_;
};

Files::Files() : store_(std::make_shared<Store>()) {}

Files Files::observed_by(Observer observer) const {
  Files copy = *this;
  copy.observer_ = std::move(observer);
  return copy;
}

std::shared_ptr<const Bytes> Files::read(const std::string& path, size_t most_bytes) const {
  const std::string key = absolute_path(path);
  if (observer_) observer_(key, nullptr);
  auto bytes = store_->find(key);
  if (!bytes) {
    bytes = std::make_shared<const Bytes>(about(path, [&] { return load(path, most_bytes); }));
    store_->remember(key, bytes);
  }
  return bytes;
}

std::shared_ptr<const void> Files::derive(const std::string& path, const std::string& key,
                                          const std::function<std::shared_ptr<const void>()>& make) const {
  const auto source = read(path);
  const auto kept = store_->keep(source, key);
  return kept ? kept : store_->keep(source, key, make());
}

Bytes Files::read_start(const std::string& path, size_t count) const {
  const std::string key = absolute_path(path);
  if (observer_) observer_(key, nullptr);
  if (const auto bytes = store_->find(key)) return bytes->substr(0, count);
  return about(path, [&] { return unpacked_start_of_file(path, count); });
}

void Files::write(const std::string& path, Bytes bytes) const {
  const std::string key = absolute_path(path);
  if (observer_) observer_(key, &bytes);
  if (access(folder_of(key).c_str(), W_OK) != 0)
    throw Error("{}: cannot write in its folder: {}", path, system_error());
  std::error_code ignored;
  if (const auto status = fs::status(key, ignored); fs::exists(status) && !fs::is_regular_file(status)) {
    // Renaming would replace a device such as /dev/stdout or /dev/null.
    save(key, bytes, path);
    return;
  }
  store_->write(key, std::make_shared<const Bytes>(std::move(bytes)));
}

bool Files::exists(const std::string& path) const {
  const std::string key = absolute_path(path);
  if (observer_) observer_(key, nullptr);
  return store_->find(key) != nullptr || access(key.c_str(), F_OK) == 0;
}

void Files::flush() const { store_->flush(); }

}  // namespace gyrus
