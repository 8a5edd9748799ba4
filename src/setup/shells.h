// Settings of the environment, in each shell's words.
#pragma once

#include "setup/file_tree.h"

namespace gyrus::setup {

enum class Shell { sh, csh, fish, powershell, modulefile };

/// Also by a shell's other names, such as bash. Throws an Error for any other.
Shell shell_named(const std::string& name);
/// By SHELL.
Shell login_shell();

/// One word that stands for exactly this text.
std::string quoted(Shell shell, const std::string& text);
std::string assignment(Shell shell, const std::string& name, const std::string& value);
/// The line that runs gyrus env with these flags, and applies what it prints.
std::string applying(Shell shell, const std::vector<std::string>& flags);

/// A change to a variable such as PATH. The script makes it when it runs, so it may be saved and used in any later
/// shell.
struct ListChange {
  std::string name;
  Paths first, removed;
};

struct Settings {
  std::vector<ListChange> lists;
  std::vector<std::pair<std::string, std::string>> values;
  /// These are set only where they are not yet.
  std::vector<std::pair<std::string, std::string>> defaults;
  /// The entries of `lists` that the next switch of toolkits shall remove. Nothing if no toolkit is chosen.
  std::optional<Paths> toolkit_folders;
};

/// Holds `toolkit_folders` between one script and the next.
inline const std::string toolkit_folders_variable = "GYRUS_TOOLKIT_FOLDERS";

std::string script_of(const Settings& settings, Shell shell);

}  // namespace gyrus::setup
