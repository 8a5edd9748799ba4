#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "compute/kernel.h"

namespace gyrus {

/// What a launch throws after `Device::interrupt`.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

/// One launch, with the kernel's type erased.
struct Launch {
  /// Runs the flat indices [begin, end) on this thread, and stores their sums if the kernel has any.
  using CpuLoop = void (*)(const void* kernel, Int3 extent, i64 begin, i64 end, double* totals);

  const KernelRecord* record = nullptr;
  CpuLoop loop = nullptr;
  const void* kernel = nullptr;
  size_t kernel_bytes = 0;
  Int3 extent;
  int sums = 0;
  double* totals = nullptr;

  i64 count() const { return i64{extent.x} * extent.y * extent.z; }
};

/// A back end. Algorithms use it through Buffer, launch, sum and primitives.h. Threads may share one: the work of
/// each runs in its order, and a buffer passes to another thread only after `synchronize`.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual std::string name() const = 0;
  virtual bool is_gpu() const = 0;

  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void synchronize() = 0;

  virtual void exclusive_scan(const i32* values, i32* before, int count) = 0;
  virtual void stable_sort(u64* keys, i32* values, int count, int key_bits) = 0;

  void submit(const Launch& launch);

  /// Notes the launches that `body` makes, with their arguments as they are now, and returns a function that
  /// runs them, as one CUDA graph where there is a GPU. `body` may only launch, and may not allocate or download.
  std::function<void()> record(const std::function<void()>& body);

  /// Makes every later launch throw Interrupted, until it is called with false. A signal handler may call it.
  void interrupt(bool stop = true) noexcept { interrupted_ = stop; }

  /// Name the calling thread's work for profilers; see Range.
  virtual void begin_range(const std::string& /*name*/) {}
  virtual void end_range() noexcept {}

  /// How many threads it pays to give work of their own.
  virtual int useful_tasks() const = 0;
  /// Tells how many threads use the device at once, so that they can share the cores.
  virtual void set_concurrent_tasks(int /*count*/) {}

  /// Throws inside `record`, for work that a replay would leave out.
  static void require_not_recording();

 protected:
  using Launches = std::shared_ptr<const std::vector<Launch>>;

  virtual void run(const Launch& launch) = 0;
  virtual std::function<void()> make_replay(const Launches& launches);

 private:
  std::atomic<bool> interrupted_ = false;
};

/// A stage of work, as --profile and Nsight show it.
class Range {
 public:
  Range(Device& device, const std::string& name) : device_(device) { device.begin_range(name); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { device_.end_range(); }

 private:
  Device& device_;
};

/// `threads` 0 means OMP_NUM_THREADS, or else every core that the process may use.
std::unique_ptr<Device> make_cpu_device(int threads = 0);

/// For tests: one thread, indices in shuffled order, new buffers full of 0xFF.
std::unique_ptr<Device> make_shuffling_device();

/// Throws an Error that says why if there is no usable GPU. Only programs with the CUDA back end have one.
std::unique_ptr<Device> make_cuda_device();

struct CudaDeviceInfo {
  std::string name;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  size_t memory_bytes = 0;
};

std::vector<CudaDeviceInfo> list_cuda_devices();

/// Whether this program is linked with the CUDA back end.
bool has_cuda_back_end();

const std::vector<const KernelRecord*>& registered_kernels();

}  // namespace gyrus
