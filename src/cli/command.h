#pragma once

#include <functional>

#include "cli/options.h"
#include "compute/device.h"
#include "io/files.h"

namespace gyrus {

/// All that a command may touch. Several run at once in one process, so none exits, changes folder or keeps globals.
struct Context {
  /// The GPU starts up in the background, so read the inputs before asking for it.
  std::function<Device&()> device;
  Files files;
  std::function<void(const std::string&)> write_output;
  std::function<void(const std::string&)> write_warning;
  /// SUBJECTS_DIR, or the folder that recon-all works in.
  std::string default_subjects_folder;
  bool on_cuda = false;

  /// One line.
  template <class... Values>
  void print(fmt::format_string<const Values&...> pattern, const Values&... values) const {
    write_output(format_arguments(pattern, fmt::make_format_args(values...)) + "\n");
  }

  /// One line, on standard error.
  template <class... Values>
  void warn(fmt::format_string<const Values&...> pattern, const Values&... values) const {
    write_warning(format_arguments(pattern, fmt::make_format_args(values...)) + "\n");
  }

  /// `flag_value` is the command's own flag for the subjects folder, if it was given.
  std::string subjects_folder(const std::optional<std::string>& flag_value = {}) const;
  /// Throws if there is no such subject.
  std::string subject_folder(const std::string& subject, const std::optional<std::string>& flag_value = {}) const;
};

struct Command {
  std::string name;
  /// One sentence; any further paragraphs appear only in the command's own help.
  std::string about;
  Syntax syntax;
  void (*run)(const Arguments&, const Context&) = nullptr;
  /// Whether it uses the device, and so has a _cuda twin.
  bool computes = true;
  /// False for `gyrus env` and the like, whose names would shadow other programs.
  bool has_own_name = true;
};

/// Ends a command with this status, when it has already said why.
struct ExitStatus {
  int status;
};

/// The command's own syntax, and the flags that every command has.
Syntax full_syntax(const Command& command);

/// One for each file of src/commands, which defines `Command commands::<file's name>()`.
const std::vector<Command>& tool_commands();

std::string version();
/// The running program's real path.
std::string program_path();
/// A shipped file, by its path below data/. It is found relative to the program.
std::string data_file(const std::string& name);

}  // namespace gyrus
