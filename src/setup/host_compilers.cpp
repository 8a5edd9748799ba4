#include "setup/host_compilers.h"

#include <algorithm>

#include "io/path.h"

namespace gyrus::setup {
namespace {

/// _MSC_VER 1938 is toolset 14.38; before 1900 they were 12.0 for 1800, and so on down.
Version toolset_of(int msc_version) { return {msc_version / 100 - (msc_version >= 1900 ? 5 : 6), msc_version % 100}; }

std::vector<HostCompiler> visual_studios(const FileTree& tree) {
  std::vector<HostCompiler> found;
  for (const std::string& path :
       tree.find("", {"Program Files*/Microsoft Visual Studio/*/*/VC/Tools/MSVC/*/bin/Host[xX]64/x64/cl.exe",
                      "Program Files*/Microsoft Visual Studio */VC/bin/cl.exe"})) {
    const Version toolset(path, "/MSVC/([0-9]+\\.[0-9]+)");
    found.push_back({"MSVC", path, toolset.known() ? toolset : Version(path, "Studio ([0-9.]+)")});
  }
  std::ranges::stable_sort(found, std::greater{}, &HostCompiler::version);
  return found;
}

HostCompiler compiler_at(const FileTree& tree, const std::string& path) {
  const std::string file = tree.resolved(path);
  if (contains(file_name_of(file), "clang")) return {"Clang", path, Version(tree.ask({path, "-dumpversion"}))};
  Version version(tree.ask({path, "-dumpfullversion", "-dumpversion"}));
  if (!version.known()) version = Version(file, "-([0-9.]+)$");
  if (version.known()) return {"GCC", path, version};
  for (const std::string& folder : tree.find(folder_of(file), {"../lib*/gcc/*/[0-9]*"}))
    version = std::max(version, Version(file_name_of(folder)));
  return {"GCC", path, version};
}

/// What the user's variables name: a program, by path or by name, or its folder.
std::string named_compiler(const FileTree& tree) {
  const auto flag = first_match(standing_nvcc_flags(), "(-ccbin|--compiler-bindir)[= ]+([^ ]+)");
  for (const std::string& name : {flag.empty() ? "" : flag[2], variable("NVCC_CCBIN"), variable("CUDAHOSTCXX")}) {
    if (name.empty()) continue;
    const Paths found = contains(name, "/") ? tree.find(name, {"g++", ""}) : tree.find_programs(name);
    if (!found.empty() && tree.exists(found.front())) return found.front();
  }
  return "";
}

}  // namespace

std::string standing_nvcc_flags() { return variable("NVCC_PREPEND_FLAGS") + " " + variable("NVCC_APPEND_FLAGS"); }

bool HostLimits::accept(const HostCompiler& compiler) const {
  if (compiler.family == "Clang" || !compiler.version.known()) return true;
  return compiler.version >= oldest && (!newest.known() || compiler.version.within(newest));
}

HostLimits host_limits(const FileTree& tree, const Toolkit& toolkit) {
  const std::string header =
      join(split(tree.read(tree.find_first(toolkit.header_folder, {"crt/host_config.h", "host_config.h"}))), " ");
  if (tree.is_windows()) {
    const auto test = first_match(header, "#if _MSC_VER < ([0-9]{4}) \\|\\| _MSC_VER (>=?) ([0-9]{4})");
    if (test.empty()) return {};
    return {toolset_of(std::stoi(test[1])), toolset_of(std::stoi(test[3]) - (test[2] == ">=" ? 1 : 0))};
  }
  const auto test = first_match(header, "#if __GNUC__ > ([0-9]+)( [^#]*__GNUC_MINOR__ > ([0-9]+)\\))? #error");
  if (!test.empty()) return {{}, Version(test[1] + "." + test[3])};
  const Release* release = release_of(toolkit.version);
  return {{}, release == nullptr ? Version() : release->newest_gcc};
}

std::vector<HostCompiler> find_host_compilers(const FileTree& tree, const std::optional<Toolkit>& toolkit) {
  if (tree.is_windows()) return visual_studios(tree);
  Paths paths{named_compiler(tree)};
  const auto add = [&](const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); };
  // nvcc looks in its own folder first.
  if (toolkit) add(tree.find(toolkit->root, {"bin/g++"}));
  add(tree.find_programs("g++"));
  std::erase(paths, "");
  if (paths.empty()) return {};
  add(tree.find_programs("g++-[0-9]*"));
  if (toolkit) add(tree.find(toolkit->root, {"bin/*-conda-linux-gnu-g++"}));
  add(tree.find("/opt/rh", {"*toolset-*/root/usr/bin/g++"}));

  std::vector<HostCompiler> found;
  for (const std::string& path : paths) {
    const auto is_same = [&](const HostCompiler& other) { return tree.resolved(other.path) == tree.resolved(path); };
    if (std::ranges::none_of(found, is_same)) found.push_back(compiler_at(tree, path));
  }
  std::ranges::stable_sort(found.begin() + 1, found.end(), std::greater{}, &HostCompiler::version);
  return found;
}

}  // namespace gyrus::setup
