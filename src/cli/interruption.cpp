#include "cli/interruption.h"

namespace gyrus {
namespace {

constexpr std::array signals{SIGINT, SIGTERM};

// A handler can reach nothing else.
std::atomic<Device*> device_to_stop = nullptr;
std::atomic<int> caught = 0;

void stop_device(int signal) {
  caught = signal;
  if (Device* device = device_to_stop) device->interrupt();
}

}  // namespace

StopOnSignal::StopOnSignal(Device& device) {
  device_to_stop = &device;
  struct sigaction action{};
  action.sa_handler = stop_device;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (size_t k = 0; k < signals.size(); ++k) {
    sigaction(signals[k], nullptr, &before_[k]);
    if (before_[k].sa_handler != SIG_IGN) sigaction(signals[k], &action, nullptr);
  }
}

StopOnSignal::~StopOnSignal() {
  for (size_t k = 0; k < signals.size(); ++k) sigaction(signals[k], &before_[k], nullptr);
  device_to_stop.exchange(nullptr)->interrupt(false);
}

int StopOnSignal::exit_status() const { return 128 + caught; }

}  // namespace gyrus
