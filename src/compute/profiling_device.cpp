#include <map>
#include <set>

#include "compute/profile.h"

namespace gyrus {
namespace {

struct OpenRange {
  std::string name;
  double start = 0;
  size_t bytes = 0;
};

thread_local std::vector<OpenRange> open_ranges;

class ProfilingDevice : public Device {
 public:
  ProfilingDevice(std::unique_ptr<Device> device, Profile& profile) : device_(std::move(device)), profile_(profile) {}

  std::string name() const override { return device_->name(); }
  bool is_gpu() const override { return device_->is_gpu(); }
  int useful_tasks() const override { return device_->useful_tasks(); }
  void set_concurrent_tasks(int count) override { device_->set_concurrent_tasks(count); }
  void synchronize() override { device_->synchronize(); }

  void* allocate(size_t bytes) override {
    void* memory = device_->allocate(bytes);
    const std::scoped_lock lock(mutex_);
    sizes_[reinterpret_cast<uintptr_t>(memory)] = bytes;
    return memory;
  }

  void release(void* memory) noexcept override {
    const std::scoped_lock lock(mutex_);
    sizes_.erase(reinterpret_cast<uintptr_t>(memory));
    device_->release(memory);
  }

  void upload(void* to, const void* from, size_t bytes) override {
    timed(Profile::Kind::transfer, "upload", bytes, [&] { device_->upload(to, from, bytes); });
  }

  void download(void* to, const void* from, size_t bytes) override {
    timed(Profile::Kind::transfer, "download", bytes, [&] { device_->download(to, from, bytes); });
  }

  void copy(void* to, const void* from, size_t bytes) override {
    timed(Profile::Kind::transfer, "copy", bytes, [&] { device_->copy(to, from, bytes); });
  }

  void exclusive_scan(const i32* values, i32* before, int count) override {
    timed(Profile::Kind::kernel, "scan", 2 * sizeof(i32) * count,
          [&] { device_->exclusive_scan(values, before, count); });
  }

  void stable_sort(u64* keys, i32* values, int count, int key_bits) override {
    timed(Profile::Kind::kernel, "sort", (sizeof(u64) + sizeof(i32)) * count,
          [&] { device_->stable_sort(keys, values, count, key_bits); });
  }

  void begin_range(const std::string& name) override {
    device_->begin_range(name);
    open_ranges.push_back({name, profile_.now()});
  }

  void end_range() noexcept override {
    OpenRange& range = open_ranges.back();
    profile_.add(Profile::Kind::stage, std::move(range.name), range.start, range.bytes);
    open_ranges.pop_back();
    device_->end_range();
  }

 protected:
  void run(const Launch& launch) override {
    timed(Profile::Kind::kernel, launch.record->name, bytes_given_to(launch), [&] { device_->submit(launch); });
  }

 private:
  template <class Work>
  void timed(Profile::Kind kind, const char* name, size_t bytes, const Work& work) {
    synchronize();
    const double start = profile_.now();
    work();
    synchronize();
    profile_.add(kind, name, start, bytes);
    for (OpenRange& range : open_ranges) range.bytes += bytes;
  }

  /// Kernels do not declare their arrays, so this looks for members that point into an allocation.
  size_t bytes_given_to(const Launch& launch) {
    const std::scoped_lock lock(mutex_);
    std::set<uintptr_t> seen;
    size_t bytes = 0;
    for (size_t offset = 0; offset + sizeof(uintptr_t) <= launch.kernel_bytes; offset += sizeof(uintptr_t)) {
      uintptr_t address = 0;
      memcpy(&address, static_cast<const char*>(launch.kernel) + offset, sizeof address);
      auto block = sizes_.upper_bound(address);
      if (block == sizes_.begin()) continue;
      --block;
      if (address < block->first + block->second && seen.insert(block->first).second) bytes += block->second;
    }
    return bytes;
  }

  std::unique_ptr<Device> device_;
  Profile& profile_;
  std::mutex mutex_;
  std::map<uintptr_t, size_t> sizes_;
};

}  // namespace

std::unique_ptr<Device> make_profiling_device(std::unique_ptr<Device> device, Profile& profile) {
  return std::make_unique<ProfilingDevice>(std::move(device), profile);
}

}  // namespace gyrus
