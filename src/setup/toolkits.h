// Finding the CUDA toolkits of a machine, and choosing among them.
#pragma once

#include "setup/driver.h"

namespace gyrus::setup {

struct Toolkit {
  std::string root;
  /// "system", "home", "conda" or "pip".
  std::string kind;
  Version version;
  /// Each is empty if the toolkit lacks it: wheels and conda packages may hold only the runtime.
  std::string nvcc, header_folder, runtime_library;
  /// The compute capabilities that it compiles for.
  Version oldest_card, newest_card;

  /// Empty if there is no runtime.
  std::string library_folder() const;
  /// Whether other software lives in the same folders, as in /usr/local or a conda environment.
  bool shares_its_folders() const {
    return kind == "conda" || root == "/usr" || root == "/usr/local" || root.ends_with("/.local");
  }
  bool compiles_for(const Card& card) const;
  /// Whether the driver runs all that it makes, and it knows all the cards.
  bool suits(const Driver& driver) const;
};

/// The toolkit in this folder, or the one that its nvcc leads to.
std::optional<Toolkit> toolkit_at(const FileTree& tree, const std::string& folder);

/// Newest first.
std::vector<Toolkit> find_toolkits(const FileTree& tree);

/// What the shell runs for `nvcc`, and the compiler that this is, or links to, or starts if it is a script.
struct NvccOnPath {
  std::string command, compiler;
};
NvccOnPath nvcc_on_path(const FileTree& tree);

/// The one that `wanted` names by version or path, which then joins `toolkits`. Otherwise the one on the PATH, the one
/// that a variable names, or the newest that suits the driver.
std::optional<Toolkit> choose_toolkit(const FileTree& tree, const Driver& driver, std::vector<Toolkit>& toolkits,
                                      const std::optional<std::string>& wanted);

/// The variables by which build systems find a toolkit's folder.
inline const std::vector<std::string> toolkit_variables{"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT",
                                                        "CUDA_INSTALL_PATH"};

}  // namespace gyrus::setup
