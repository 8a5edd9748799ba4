// Shares a machine's GPUs, cores and memory among reconstructions.
#pragma once

#include <optional>

#include "compute/device.h"

namespace gyrus {

struct Resources {
  std::vector<CudaDeviceInfo> gpus;
  /// CUDA_VISIBLE_DEVICES, which names those GPUs if it is set.
  std::string visible_gpus;
  int cores = 1;
  double memory_mb = 0;
  /// The user's choice of how many run at a time.
  std::optional<int> jobs;
};

/// What this process may use.
Resources machine_resources(bool with_gpus);

/// A place for one reconstruction at a time: recon-all's flags for it, and what it adds to the environment.
struct Slot {
  std::vector<std::string> flags, environment;
};

std::vector<Slot> plan_slots(const Resources& resources, int session_count);

}  // namespace gyrus
