#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace gyrus {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Time and launch counts by kernel.
class Profile {
 public:
  struct Entry {
    double seconds = 0;
    long launches = 0;
  };

  void add(const std::string& kernel, double seconds);
  std::map<std::string, Entry> entries() const;
  /// A table of the costliest kernels.
  std::string report() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gyrus
