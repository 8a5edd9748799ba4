#include "setup/nvcc_profile.h"

#include <map>

#include "io/path.h"
#include "setup/host_compilers.h"

namespace gyrus::setup {
namespace {

/// The profile's lines are NAME = VALUE, NAME += VALUE and the like, where $(NAME) stands for an earlier value.
std::string profile_includes(const FileTree& tree, const std::string& bin_folder) {
  const std::string target = tree.find_first(bin_folder, {"../targets/x86_64-linux", "../targets/*"});
  std::map<std::string, std::string> values{{"_HERE_", bin_folder},
                                            {"_TARGET_DIR_", target.empty() ? "" : "targets/" + file_name_of(target)},
                                            {"_SPACE_", " "}};
  for (const std::string& line : split(tree.read(bin_folder + "/nvcc.profile"), "\r\n")) {
    const auto parts = first_match(line, "^[ \t]*([A-Za-z_]+)[ \t]*(\\+=|=\\+|\\?=|=)[ \t]*(.*[^ \t])");
    if (parts.empty()) continue;
    std::string value = parts[3];
    for (const auto& [name, earlier] : values) value = replace_all(value, format("$({})", name), earlier);
    values[parts[1]] = contains(parts[2], "+") ? values[parts[1]] + " " + value : value;
  }
  return values["INCLUDES"];
}

}  // namespace

Paths header_search_path(const FileTree& tree, const std::string& bin_folder) {
  Paths folders =
      split(variable("CPATH") + ":" + variable("CPLUS_INCLUDE_PATH") + ":/usr/local/include:/usr/include", ":");
  std::string flags = profile_includes(tree, bin_folder) + " " + standing_nvcc_flags();
  for (Paths found; !(found = first_match(flags, R"re("-I([^"]+)"|-I *"([^"]+)"|-I *([^ "]+))re")).empty();) {
    folders.push_back(found[1] + found[2] + found[3]);
    flags.erase(0, flags.find(found[0]) + found[0].size());
  }
  return folders;
}

}  // namespace gyrus::setup
