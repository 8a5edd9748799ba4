#include "cli/installation.h"
#include "io/path.h"
#include "setup/commands.h"
#include "setup/shells.h"
#include "setup/toolkits.h"

namespace gyrus::setup {
namespace {

bool is_listed(const std::string& name, const std::string& folder) {
  return std::ranges::count(variable_entries(name), folder) > 0;
}

/// Empty if it has none, or if it is the system's own, which the loader searches anyway.
std::string library_entry(const Toolkit& toolkit) {
  const std::string folder = toolkit.library_folder();
  return folder == "/usr/lib" || folder == "/usr/lib64" || folder.ends_with("-linux-gnu") ? "" : folder;
}

std::string program_entry(const Toolkit& toolkit) { return toolkit.nvcc.empty() ? "" : folder_of(toolkit.nvcc); }

/// Puts the chosen toolkit's entry first in a variable, and takes out all that leads into another toolkit.
ListChange switch_list(const FileTree& tree, const std::string& name, const Toolkit& chosen,
                       const std::vector<Toolkit>& toolkits) {
  const auto entry_of = name == "PATH" ? program_entry : library_entry;
  ListChange change{name, {entry_of(chosen)}};
  Paths other_roots;
  for (const Toolkit& other : toolkits) {
    if (other.root == chosen.root || other.shares_its_folders()) continue;
    other_roots.push_back(other.root);
    change.removed.push_back(entry_of(other));
  }
  for (std::string entry : variable_entries(name)) {
    if (entry.ends_with('/')) entry.pop_back();
    const std::string folder = tree.resolved(entry);
    const bool hides_driver =
        name == "LD_LIBRARY_PATH" && folder.ends_with("/stubs") && tree.exists(folder + "/libcuda.so");
    const bool is_of_another =
        !lies_in(folder, chosen.root) &&
        std::ranges::any_of(other_roots, [&](const std::string& root) { return lies_in(folder, root); });
    if ((hides_driver || is_of_another) && std::ranges::count(change.removed, entry) == 0)
      change.removed.push_back(entry);
  }
  std::erase(change.first, "");
  std::erase(change.removed, "");
  return change;
}

Settings toolkit_settings(const FileTree& tree, const Toolkit& chosen, const std::vector<Toolkit>& toolkits) {
  Settings settings{.toolkit_folders = Paths{}};
  // The rarer variables are kept in step where the user has them, and not brought in.
  const auto is_wanted = [](const std::string& name) { return !variable(name).empty(); };
  for (const std::string name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "LD_RUN_PATH"}) {
    if (name == "LD_RUN_PATH" && !is_wanted(name)) continue;
    settings.lists.push_back(switch_list(tree, name, chosen, toolkits));
    for (const std::string& entry : settings.lists.back().first) {
      // An active conda environment's bin is the user's own entry, and must outlast a switch.
      const bool is_the_users =
          chosen.shares_its_folders() && is_listed(name, entry) && !is_listed(toolkit_folders_variable, entry);
      if (!is_the_users && std::ranges::count(*settings.toolkit_folders, entry) == 0)
        settings.toolkit_folders->push_back(entry);
    }
  }
  for (const std::string& name : toolkit_variables) {
    if (name == "CUDA_HOME" || name == "CUDA_PATH" || is_wanted(name)) settings.values.emplace_back(name, chosen.root);
  }
  if (is_wanted("CUDACXX")) settings.values.emplace_back("CUDACXX", chosen.nvcc);
  return settings;
}

void run(const Arguments& arguments, const Context& context) {
  const Shell shell = shell_named(arguments.text("--shell").value_or("sh"));
  const FileTree tree;
  std::vector<Toolkit> toolkits = find_toolkits(tree);
  const auto chosen = choose_toolkit(tree, Driver(tree), toolkits, arguments.text("--cuda"));
  Settings settings = chosen ? toolkit_settings(tree, *chosen, toolkits) : Settings{.lists = {{"PATH"}}};

  Paths& programs = settings.lists.front().first;
  // Moved to the front, these would hide the user's own Python and compilers.
  const std::string own = installed_path("bin");
  if (own != "/usr/bin" && own != "/usr/local/bin" && std::ranges::count(programs, own) == 0) programs.push_back(own);
  if (arguments.has("--tools")) {
    programs.insert(programs.begin(), plain_names_folder());
    settings.defaults.emplace_back("FREESURFER_HOME", freesurfer_home());
  }
  for (const ListChange& change : settings.lists) {
    for (const std::string& folder : change.first) {
      if (folder.find_first_of(":\n") != std::string::npos)
        throw Error("{}: {} cannot hold a name with a colon or a line break; rename the folder", folder, change.name);
    }
  }
  context.write_output(script_of(settings, shell));
}

}  // namespace

Command env_command() {
  return {
      .name = "env",
      .about =
          "Prints the shell settings for gyrus and a CUDA toolkit.\n\n"
          "Apply them with eval \"$(gyrus env)\", in csh with eval \"`gyrus env --shell csh`\", and in fish with\n"
          "gyrus env --shell fish | source. They take other toolkits off the paths, and keep your other entries.",
      .syntax = {.options = {toolkit_option(),
                             flag("--tools",
                                  "Add the tools under FreeSurfer's plain names, and FREESURFER_HOME if it is not set"),
                             option("--shell", "NAME", "sh, csh, fish, powershell or modulefile (sh)")}},
      .run = run,
      .computes = false,
      .has_own_name = false};
}

}  // namespace gyrus::setup
