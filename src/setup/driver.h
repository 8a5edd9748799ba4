// The cards and their driver.
#pragma once

#include "setup/file_tree.h"
#include "setup/tables.h"

namespace gyrus::setup {

struct Card {
  std::string name;
  Version capability;
};

/// What libcuda said when it was started.
struct DriverAnswer {
  /// cuInit's result.
  int status = 0;
  std::string message;
  /// The newest CUDA that it supports in full.
  Version newest_cuda;
};

enum class DriverFit { unknown, too_old, machine_code_only, full };

struct Driver {
  /// Of the loaded kernel module, or of Windows's driver.
  Version version;
  /// libcuda.so.1 where the loader finds it, and the file that this leads to.
  std::string library, library_file;
  Version library_version;
  /// Whether WSL or Windows numbers this driver.
  bool is_windows = false;
  std::vector<Card> cards;
  /// Only on this machine, and only after `start`.
  std::optional<DriverAnswer> answer;

  /// Reads files, and so takes no time.
  explicit Driver(const FileTree& tree);
  /// Starts CUDA, which can take a second, and takes the cards from it.
  void start();

  int status() const { return answer ? answer->status : -1; }
  bool works() const { return status() == 0; }
  /// NVIDIA's cuda-compat package, a newer library for an older module.
  bool is_compat_library() const { return contains(library_file, "/compat/"); }

  const DriverNeeds& needs(const Release& release) const { return is_windows ? release.on_windows : release.on_linux; }
  DriverFit fit(const Version& toolkit) const;
};

}  // namespace gyrus::setup
