#include <numeric>

#include "base/text.h"
#include "compute/allowed_threads.h"
#include "compute/device.h"
#include "compute/host_pool.h"
#include "compute/thread_pool.h"

namespace gyrus {
namespace {

constexpr size_t vector_bytes = 64;

class CpuDevice : public Device {
 public:
  explicit CpuDevice(int threads) : threads_(threads > 0 ? threads : allowed_threads()), pool_(threads_) {}

  std::string name() const override { return format("CPU, {} thread{}", threads_, threads_ == 1 ? "" : "s"); }
  bool is_gpu() const override { return false; }

  void* allocate(size_t bytes) override { return host_pool().take(bytes, vector_bytes); }
  void release(void* memory) noexcept override { host_pool().give_back(memory); }
  void upload(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
  void copy(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
  void synchronize() override {}
  int useful_tasks() const override { return std::clamp(threads_ / 2, std::min(threads_, 2), 6); }
  void set_concurrent_tasks(int count) override { pool_.set_callers(count); }

  void exclusive_scan(const i32* values, i32* before, int count) override {
    std::exclusive_scan(values, values + count, before, 0);
  }

  void stable_sort(u64* keys, i32* values, int count, int key_bits) override {
    constexpr int digit_bits = 11;
    std::vector<u64> other_keys(count);
    std::vector<i32> other_values(count);
    std::pair from{keys, values};
    std::pair to{other_keys.data(), other_values.data()};
    for (int shift = 0; shift < key_bits; shift += digit_bits) {
      const u64 mask = (u64{1} << std::min(digit_bits, key_bits - shift)) - 1;
      std::vector<int> next(mask + 1);
      for (int i = 0; i < count; ++i) ++next[(from.first[i] >> shift) & mask];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
      for (int i = 0; i < count; ++i) {
        const int slot = next[(from.first[i] >> shift) & mask]++;
        to.first[slot] = from.first[i];
        to.second[slot] = from.second[i];
      }
      std::swap(from, to);
    }
    if (from.first != keys) {
      std::copy_n(from.first, count, keys);
      std::copy_n(from.second, count, values);
    }
  }

 protected:
  void run(const Launch& launch) override {
    // The cuts depend on the count alone, so sums are the same at any thread count.
    const i64 count = launch.count();
    const int pieces = static_cast<int>(std::min(count, std::clamp<i64>(count / 1024, 16, 256)));
    std::vector<double> partials(static_cast<size_t>(pieces) * launch.sums);
    pool_.run(pieces, [&](int piece) {
      launch.loop(launch.kernel, launch.extent, count * piece / pieces, count * (piece + 1) / pieces,
                  partials.data() + static_cast<size_t>(piece) * launch.sums);
    });
    std::fill_n(launch.totals, launch.sums, 0.0);
    for (size_t k = 0; k < partials.size(); ++k) launch.totals[k % launch.sums] += partials[k];
  }

 private:
  int threads_;
  ThreadPool pool_;
};

class ShufflingDevice : public CpuDevice {
 public:
  ShufflingDevice() : CpuDevice(1) {}

  std::string name() const override { return "CPU, shuffled"; }
  void* allocate(size_t bytes) override { return memset(CpuDevice::allocate(bytes), 0xFF, bytes); }

 protected:
  void run(const Launch& launch) override {
    if (launch.sums > 0) {
      CpuDevice::run(launch);
      return;
    }
    // A stride with no factor in common with the count visits every index once. It is near the count so that
    // neighbours run backwards and memory is still read in nearby places.
    const i64 count = launch.count();
    i64 stride = count - 1 - std::min<i64>(count / 3, 6);
    while (std::gcd(stride, count) != 1) --stride;
    for (i64 step = 0, index = count / 2; step < count; ++step) {
      launch.loop(launch.kernel, launch.extent, index, index + 1, nullptr);
      index += index + stride < count ? stride : stride - count;
    }
  }
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(int threads) { return std::make_unique<CpuDevice>(threads); }
std::unique_ptr<Device> make_shuffling_device() { return std::make_unique<ShufflingDevice>(); }

}  // namespace gyrus
