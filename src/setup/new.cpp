#include <filesystem>
#include <map>

#include "cli/installation.h"
#include "io/path.h"
#include "setup/commands.h"
#include "setup/file_tree.h"
#include "setup/version.h"

namespace gyrus::setup {
namespace {

namespace fs = std::filesystem;

/// Texts by their relative paths.
using NewFiles = std::map<std::string, std::string>;

std::string camel_case(const std::string& name) {
  std::string joined;
  for (const std::string& word : split(name, "_")) joined += static_cast<char>(std::toupper(word[0])) + word.substr(1);
  return joined;
}

/// The files of a folder of data/templates, without their ending .in, and with the name put in.
NewFiles from_templates(const std::string& kind, const std::string& name, const Files& files) {
  const fs::path folder = data_file("templates/" + kind);
  NewFiles made;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".in") continue;
    const std::string path = entry.path().lexically_relative(folder).replace_extension();
    made[replace_all(path, "NAME", name)] =
        replace_all(replace_all(*files.read(entry.path()), "@name@", name), "@Name@", camel_case(name));
  }
  return made;
}

void write_all(const NewFiles& made, const std::string& folder, const Files& files) {
  for (const auto& [path, text] : made) {
    const std::string file = format("{}/{}", folder, path);
    make_folders(folder_of(file));
    files.write(file, text);
  }
  files.flush();
}

void start_project(const std::string& path, const Context& context) {
  const std::string folder = real_path(path);
  const std::string name = file_name_of(folder);
  if (first_match(name, "^[A-Za-z0-9][A-Za-z0-9_.+-]*$").empty())
    throw Error("{} cannot name a CMake project; use letters, digits, - and _", name);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw Error("{}: it exists, and is not replaced; give a new name", path);
  NewFiles made = from_templates("project", name, context.files);
  for (const std::string header : {"include/gyrus/cuda_helpers.h", "include/gyrus/stopwatch.h"})
    made[header] = *context.files.read(installed_path(header));
  write_all(made, folder, context.files);
  context.print(
      "Started {} with {} files. To build and test it:\n\n  cd {} && cmake -B build && cmake --build build && ctest "
      "--test-dir build",
      name, made.size(), shell_line({path}));
}

std::string repository_above(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "src/commands") && fs::exists(folder / "cmake/command_list.cmake")) return folder;
  }
  throw Error(
      "this folder is not in gyrus's source; run gyrus new --tool there, or leave out --tool for a project of its own");
}

void add_tool(const std::string& name, const Context& context) {
  // The underscore keeps it apart from C++'s words and gyrus's own commands.
  if (first_match(name, "^[a-z][a-z0-9]*(_[a-z0-9]+)+$").empty() || name.ends_with("_cuda"))
    throw Error("{} cannot name a tool; use lower-case words joined by _, such as mri_scale, and leave out _cuda",
                name);
  const std::string repository = repository_above(fs::current_path());
  const NewFiles made = from_templates("tool", name, context.files);
  for (const auto& [path, text] : made) {
    if (fs::exists(format("{}/{}", repository, path)))
      throw Error("{}: it exists, and is not replaced; give another name", path);
  }
  write_all(made, repository, context.files);
  for (const auto& [path, text] : made) context.print("Added {}", path);
  context.print(
      "\nTo make {0} and {0}_cuda, test them and update the reference:\n\n"
      "  cmake --build build && build/bin/gyrus_tests --gtest_filter='{1}.*' && build/bin/gyrus reference > "
      "docs/commands.md",
      name, camel_case(name));
}

void run(const Arguments& arguments, const Context& context) {
  (arguments.has("--tool") ? add_tool : start_project)(arguments.positional(0), context);
}

}  // namespace

Command new_command() {
  return {
      .name = "new",
      .about =
          "Starts a CMake CUDA project in the folder NAME.\n\n"
          "It has a kernel, its CPU twin, a test, a benchmark, checked calls and timers, and editor settings.",
      .syntax = {.positionals = "NAME",
                 .options = {flag("--tool", "Instead, add a command and its twin to gyrus's source, from inside it")}},
      .run = run,
      .computes = false,
      .has_own_name = false};
}

}  // namespace gyrus::setup
