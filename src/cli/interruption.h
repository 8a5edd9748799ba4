#pragma once

#include <csignal>

#include "compute/device.h"

namespace gyrus {

/// While it lives, the first SIGINT or SIGTERM makes the device's launches throw Interrupted, so that a command can
/// keep what it has done. A signal that the process ignores stays ignored. There may be one at a time.
class StopOnSignal {
 public:
  explicit StopOnSignal(Device& device);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

  /// What a shell reports of a process that the signal ended.
  int exit_status() const;

 private:
  std::array<struct sigaction, 2> before_{};
};

}  // namespace gyrus
