#include "setup/file_tree.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "io/path.h"
#include "io/process.h"
#include "io/text_lines.h"

namespace gyrus::setup {

namespace fs = std::filesystem;

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

Paths variable_entries(const std::string& name) { return split(variable(name), ":"); }

bool lies_in(const std::string& path, const std::string& folder) { return (path + "/").starts_with(folder + "/"); }

bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

FileTree::FileTree(const std::optional<std::string>& root) : is_this_machine_(!root) {
  if (root && !fs::is_directory(*root)) throw Error("{}: there is no such folder; give the top of a file tree", *root);
  if (root) root_ = real_path(*root);
  is_windows_ = root && has({"Windows/System32", "Program Files"});
  is_wsl_ =
      has({"dev/dxg", "usr/lib/wsl/lib"}) || contains(lower_case(read("/proc/sys/kernel/osrelease")), "microsoft");
}

std::string FileTree::resolved(const std::string& path) const {
  if (path.empty()) return "";
  std::error_code error;
  if (is_this_machine_) return fs::canonical(path, error);
  // The system would follow an absolute link into this machine's own files.
  const bool has_drive = is_windows_ && path.size() > 2 && path[1] == ':';
  Paths ahead = has_drive ? split(path.substr(2), "/\\") : split(path, "/");
  std::string reached;
  for (int links = 0; !ahead.empty();) {
    const std::string name = ahead.front();
    ahead.erase(ahead.begin());
    if (name == "..") reached.resize(std::min(reached.rfind('/'), reached.size()));
    if (name == "." || name == "..") continue;
    const std::string next = format("{}/{}", reached, name);
    const std::string target = fs::read_symlink(root_ + next, error);
    if (target.empty() ? !fs::exists(root_ + next, error) : ++links > 40) return "";
    if (target.empty()) reached = next;
    if (target.starts_with('/')) reached.clear();
    const Paths parts = split(target, "/");
    ahead.insert(ahead.begin(), parts.begin(), parts.end());
  }
  return reached.empty() ? "/" : reached;
}

bool FileTree::may_write(const std::string& path) const {
  return exists(path) && access((root_ + resolved(path)).c_str(), R_OK | W_OK) == 0;
}

std::string FileTree::read(const std::string& path) const {
  const std::string file = root_ + resolved(path);
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return "";
  // Files in /proc claim to be empty, so their size cannot be asked first.
  std::string text(size_t{1} << 20U, '\0');
  text.resize(std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
  return text;
}

Paths FileTree::find(const std::string& folder, const Paths& patterns) const {
  const auto matches_in = [&](const std::string& parent, const std::string& part) {
    if (part.find_first_of("*?[") == std::string::npos)
      return exists(parent + "/" + part) ? Paths{parent + "/" + part} : Paths{};
    Paths found;
    std::error_code error;
    if (!exists(parent + "/")) return found;
    for (fs::directory_iterator entry(root_ + resolved(parent + "/"), error), end; entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      const std::string path = format("{}/{}", parent, name);
      if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0 && exists(path)) found.push_back(path);
    }
    std::ranges::sort(found);
    return found;
  };
  Paths all;
  for (const std::string& pattern : patterns) {
    Paths level{folder};
    for (const std::string& part : split(pattern, "/")) {
      Paths next;
      for (const std::string& parent : level) std::ranges::move(matches_in(parent, part), std::back_inserter(next));
      level = std::move(next);
    }
    std::ranges::move(level, std::back_inserter(all));
  }
  return all;
}

std::string FileTree::find_first(const std::string& folder, const Paths& patterns) const {
  const Paths found = find(folder, patterns);
  return found.empty() ? "" : found.front();
}

Paths FileTree::find_programs(const std::string& name) const {
  Paths found;
  for (const std::string& folder : variable_entries("PATH"))
    std::ranges::move(find(folder, {name}), std::back_inserter(found));
  return found;
}

Paths FileTree::configured_library_folders(const std::string& configuration, int depth) const {
  Paths folders;
  for (const TextLine& line : text_lines(read(configuration))) {
    if (line.words[0] != "include") {
      folders.push_back(join(line.words, " "));
    } else if (line.words.size() > 1 && depth < 4) {
      const std::string& pattern = line.words[1];
      for (const std::string& file : find(pattern.starts_with('/') ? "" : folder_of(configuration), {pattern}))
        std::ranges::move(configured_library_folders(file, depth + 1), std::back_inserter(folders));
    }
  }
  return folders;
}

std::string FileTree::find_library(const std::string& name) const {
  if (is_this_machine_) {
    void* library = dlopen(name.c_str(), RTLD_LAZY);
    link_map* file = nullptr;
    return library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&file)) == 0 ? file->l_name : "";
  }
  for (const Paths& folders : {variable_entries("LD_LIBRARY_PATH"), configured_library_folders("/etc/ld.so.conf", 0),
                               find("", {"usr/lib/*-linux-gnu", "usr/lib64", "usr/lib"})}) {
    for (const std::string& folder : folders) {
      if (std::string path = find_first(folder, {name}); !path.empty()) return path;
    }
  }
  return "";
}

std::string FileTree::ask(const std::vector<std::string>& words) const {
  const auto result = is_this_machine_ ? run_process(words) : std::nullopt;
  return result && result->status == 0 ? result->output : "";
}

std::string FileTree::shown(const std::string& path) const {
  return is_windows_ && !path.empty() ? "C:" + replace_all(path, "/", "\\") : path;
}

}  // namespace gyrus::setup
