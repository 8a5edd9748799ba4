// What the set-up commands look at: this machine, or another's files below a folder. Paths are as that machine sees
// them, with forward slashes. The variables are always this process's own.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gyrus::setup {

using Paths = std::vector<std::string>;

/// Empty if the variable is not set.
std::string variable(const std::string& name);
/// The entries of a variable such as PATH.
Paths variable_entries(const std::string& name);

/// Whether `path` is `folder` or lies below it.
bool lies_in(const std::string& path, const std::string& folder);
bool contains(const std::string& text, const std::string& part);

class FileTree {
 public:
  explicit FileTree(const std::optional<std::string>& root = {});

  /// Only then are programs run and libraries loaded.
  bool is_this_machine() const { return is_this_machine_; }
  bool is_windows() const { return is_windows_; }
  bool is_wsl() const { return is_wsl_; }

  /// With every link followed, never out of the tree. Empty if there is no such file.
  std::string resolved(const std::string& path) const;
  bool exists(const std::string& path) const { return !resolved(path).empty(); }
  bool may_write(const std::string& path) const;
  /// Up to a MiB; empty if it cannot be read.
  std::string read(const std::string& path) const;
  /// What matches any of the `patterns` below `folder`, in their order. Only the patterns have wildcards.
  Paths find(const std::string& folder, const Paths& patterns) const;
  /// The first of them, or empty.
  std::string find_first(const std::string& folder, const Paths& patterns) const;
  bool has(const Paths& patterns) const { return !find("", patterns).empty(); }

  /// Every program of this name on the PATH.
  Paths find_programs(const std::string& name) const;
  /// The file that the dynamic loader takes for this name, or empty.
  std::string find_library(const std::string& name) const;
  /// What a program prints, if this is this machine and it succeeds.
  std::string ask(const std::vector<std::string>& words) const;

  /// As that machine's users write it: C:\... on Windows.
  std::string shown(const std::string& path) const;

 private:
  Paths configured_library_folders(const std::string& configuration, int depth) const;

  std::string root_;
  bool is_this_machine_, is_windows_ = false, is_wsl_ = false;
};

}  // namespace gyrus::setup
