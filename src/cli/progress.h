#pragma once

#include <string>

namespace gyrus {

/// One line on standard error that is redrawn in place, and cleared at the end. Silent unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  bool visible() const { return visible_; }
  void show(size_t done, size_t total, const std::string& activity) const;
  void clear() const;

 private:
  bool visible_;
};

}  // namespace gyrus
