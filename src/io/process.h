// Running other programs, with no shell in between.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gyrus {

struct ProcessResult {
  /// The exit status, or 128 plus the signal that ended it.
  int status = 0;
  /// Standard output and standard error together.
  std::string output;
};

/// Waits for the program, which is looked for on the PATH unless it has a slash. Nothing if it cannot be started.
/// `settings` are NAME=VALUE, on top of this process's environment.
std::optional<ProcessResult> run_process(const std::vector<std::string>& words,
                                         const std::vector<std::string>& settings = {});

/// A new folder in TMPDIR, which is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace gyrus
