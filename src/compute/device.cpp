#include "compute/device.h"

#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "base/error.h"

namespace gyrus {
namespace {

struct Recording {
  std::vector<Launch> launches;
  std::vector<std::vector<std::max_align_t>> kernels;

  void add(Launch launch) {
    auto& copy = kernels.emplace_back(launch.kernel_bytes / sizeof(std::max_align_t) + 1);
    launch.kernel = memcpy(copy.data(), launch.kernel, launch.kernel_bytes);
    launches.push_back(launch);
  }
};

thread_local Recording* recording = nullptr;

std::vector<const KernelRecord*>& kernel_list() {
  static std::vector<const KernelRecord*> list;
  return list;
}

std::string_view file_name(std::string_view path) { return path.substr(path.find_last_of('/') + 1); }

}  // namespace

bool register_kernel(KernelRecord& record, const KernelRecord& entry) noexcept {
  if (record.name == nullptr) {
    record = entry;
    kernel_list().push_back(&record);
  } else if (file_name(record.file) != file_name(entry.file)) {
    std::fprintf(stderr, "%s and %s both declare the kernel %s\n", record.file, entry.file, entry.name);
    std::abort();
  }
  if (entry.launch_on_cuda != nullptr) record.launch_on_cuda = entry.launch_on_cuda;
  return true;
}

const std::vector<const KernelRecord*>& registered_kernels() { return kernel_list(); }

void Device::require_not_recording() {
  if (recording != nullptr) throw std::logic_error("only launches can be recorded");
}

void Device::submit(const Launch& launch) {
  if (launch.record->name == nullptr) throw std::logic_error("a kernel lacks its GYRUS_KERNEL line");
  if (launch.count() > std::numeric_limits<int>::max()) {
    throw Error("the data is too large: {} would run on {} elements", launch.record->name, launch.count());
  }
  if (launch.count() <= 0 && launch.sums == 0) return;
  if (recording != nullptr) {
    recording->add(launch);
    return;
  }
  if (interrupted_) throw Interrupted();
  run(launch);
}

std::function<void()> Device::record(const std::function<void()>& body) {
  require_not_recording();
  const auto recorded = std::make_shared<Recording>();
  recording = recorded.get();
  try {
    body();
  } catch (...) {
    recording = nullptr;
    throw;
  }
  recording = nullptr;
  const Launches launches(recorded, &recorded->launches);
  return make_replay(launches);
}

std::function<void()> Device::make_replay(const Launches& launches) {
  return [this, launches] {
    for (const Launch& launch : *launches) submit(launch);
  };
}

}  // namespace gyrus
