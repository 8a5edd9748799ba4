#include "cli/command.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& /*arguments*/, const Context& context) {
  const auto devices = list_cuda_devices();
  if (devices.empty()) {
    context.print("Detecting CUDA... *** No CUDA enabled device(s) detected! ***");
    if (!has_cuda_back_end())
      context.warn("This gyrus was built without the CUDA toolkit, so it cannot look for a GPU.");
    throw ExitStatus{1};
  }
  context.print("Detecting CUDA... {} CUDA enabled device(s) detected", devices.size());
  for (size_t index = 0; index < devices.size(); ++index) {
    const CudaDeviceInfo& card = devices[index];
    context.print("Device {}: {}, compute capability {}.{}, {} multiprocessors, {} MiB", index, card.name, card.major,
                  card.minor, card.multiprocessors, card.memory_bytes >> 20U);
  }
}

}  // namespace

Command cudadetect() {
  return {.name = "cudadetect",
          .about = "Lists the CUDA devices, or exits with status 1 if there is none.",
          .syntax = {},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
