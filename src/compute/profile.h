#pragma once

#include <mutex>

#include "compute/device.h"
#include "gyrus/stopwatch.h"

namespace gyrus {

/// A record of what a device did, and when.
class Profile {
 public:
  enum class Kind : u8 { stage, kernel, transfer };

  struct Event {
    Kind kind = Kind::kernel;
    std::string name;
    int thread = 0;
    double start = 0;
    double seconds = 0;
    /// For a kernel, the size of the arrays that it was given; for a stage, that of all its kernels and transfers.
    size_t bytes = 0;
  };

  double now() const { return watch_.seconds(); }
  /// The event ends now.
  void add(Kind kind, std::string name, double start, size_t bytes);
  std::vector<Event> events() const;

  /// Tables of the costliest stages, kernels and transfers.
  std::string report() const;
  /// In the JSON Trace Event format, which Perfetto opens.
  std::string trace() const;

 private:
  Stopwatch watch_;
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

/// Does what `device` does, but waits for each launch and transfer and adds it to `profile`.
std::unique_ptr<Device> make_profiling_device(std::unique_ptr<Device> device, Profile& profile);

}  // namespace gyrus
