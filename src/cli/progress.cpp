#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "base/text.h"

namespace gyrus {

ProgressBar::ProgressBar() : visible_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(size_t done, size_t total, const std::string& activity) const {
  constexpr size_t width = 30;
  if (!visible_ || total == 0) return;
  std::fputs(
      format("\r[{:<30}] {:3}% {:.40}\033[K", std::string(width * done / total, '#'), 100 * done / total, activity)
          .c_str(),
      stderr);
}

void ProgressBar::clear() const {
  if (visible_) std::fputs("\r\033[K", stderr);
}

}  // namespace gyrus
