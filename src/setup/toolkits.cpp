#include "setup/toolkits.h"

#include <algorithm>

#include "io/path.h"

namespace gyrus::setup {
namespace {

const std::string debian_root = "/usr/lib/nvidia-cuda-toolkit";

void append(Paths& paths, const Paths& more) { paths.insert(paths.end(), more.begin(), more.end()); }

/// Empty for what only bears the name, such as ccache's link.
std::string compiler_behind(const FileTree& tree, const std::string& command) {
  std::string file = tree.resolved(command);
  if (!file_name_of(file).starts_with("nvcc")) return "";
  const std::string start = tree.read(file);
  const auto started = start.starts_with("#!") ? first_match(start, "exec +\"?(/[^\"]*/nvcc)[\" ]") : Paths{};
  if (!started.empty()) return tree.resolved(started[1]);
  // The HPC SDK's own nvcc only starts that of a toolkit beside it.
  const Paths bundled = tree.find(folder_of(file), {"../../cuda/[0-9]*/bin/nvcc"});
  return file.ends_with("/compilers/bin/nvcc") && !bundled.empty() ? tree.resolved(bundled.back()) : file;
}

Version version_of(const FileTree& tree, const Toolkit& toolkit) {
  const std::string json = join(split(tree.read(toolkit.root + "/version.json")), "");
  Version version(json, R"re("cuda":\{[^}]*"version":"([0-9.]+)")re");
  if (!version.known()) version = Version(tree.read(toolkit.root + "/version.txt"), "CUDA Version ([0-9.]+)");
  if (!version.known() && !toolkit.nvcc.empty())
    version = Version(tree.ask({toolkit.nvcc, "--version"}), "release ([0-9.]+)");
  if (version.known()) return version;
  const Version number(tree.read(toolkit.header_folder + "/cuda_runtime_api.h"), "^#define +CUDART_VERSION +([0-9]+)");
  if (number.known()) return Version::of_cuda(number.part(0));
  version = Version(tree.resolved(toolkit.runtime_library), "libcudart\\.so\\.([0-9]+\\.[0-9.]+)$");
  return version.known() ? version : Version(file_name_of(toolkit.root), "([0-9]+\\.[0-9.]*[0-9])");
}

std::string kind_of(const FileTree& tree, const std::string& root) {
  if (contains(root, "-packages/nvidia/")) return "pip";
  if (tree.exists(root + "/conda-meta")) return "conda";
  const std::string home = tree.resolved(variable("HOME"));
  return home.size() > 1 && lies_in(root, home) ? "home" : "system";
}

void learn_cards(const FileTree& tree, Toolkit& toolkit) {
  std::vector<int> listed;
  for (const std::string& line : split(toolkit.nvcc.empty() ? "" : tree.ask({toolkit.nvcc, "--list-gpu-arch"}))) {
    if (line.starts_with("compute_")) listed.push_back(Version(line).part(0));
  }
  if (!listed.empty()) {
    const auto [oldest, newest] = std::ranges::minmax(listed);
    toolkit.oldest_card = {oldest / 10, oldest % 10};
    toolkit.newest_card = {newest / 10, newest % 10};
  } else if (const Release* release = release_of(toolkit.version)) {
    toolkit.oldest_card = release->oldest_card;
    toolkit.newest_card = release->newest_card;
  }
}

/// The top of the toolkit that `folder` belongs to, or empty.
std::string root_at(const FileTree& tree, const std::string& folder) {
  if (!tree.exists(folder)) return "";
  const std::string nvcc = compiler_behind(tree, tree.find_first(folder, {"bin/nvcc", "bin/nvcc.exe"}));
  if (!nvcc.empty()) return folder_of(folder_of(nvcc));
  const std::string runtime = tree.resolved(tree.find_first(folder, {"lib*/libcudart.so.*"}));
  return lies_in(runtime, tree.resolved(folder)) ? tree.resolved(folder) : "";
}

Paths conda_environments(const FileTree& tree) {
  const std::string home = variable("HOME");
  Paths environments = split(tree.read(home + "/.conda/environments.txt"), "\r\n");
  Paths bases = tree.find(home, {"*conda*", "*forge*", "micromamba", ".conda", ".local/share/mamba"});
  append(bases, {"/opt/conda", variable("CONDA_PREFIX"), variable("MAMBA_ROOT_PREFIX")});
  for (const std::string& base : bases) append(environments, tree.find(base, {".", "envs/*"}));
  return environments;
}

Paths likely_folders(const FileTree& tree) {
  const std::string home = variable("HOME");
  Paths prefixes = conda_environments(tree);
  append(prefixes, {variable("VIRTUAL_ENV"), home + "/.local", "/usr/local", "/usr"});
  for (const std::string& folder : variable_entries("PATH")) prefixes.push_back(folder + "/..");

  Paths folders = tree.find("", {"usr/local/cuda*", "usr/local/cuda/*", "usr/local/stow/cuda*", "opt/cuda*",
                                 "opt/cuda/*", "opt/common/cuda/*", "opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*", debian_root,
                                 "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v*"});
  append(folders, tree.find(home, {"cuda*", "cuda/*", "opt/cuda*", "local/cuda*", "usr/local/cuda*", ".local/cuda*"}));
  for (const std::string& name : toolkit_variables) folders.push_back(variable(name));
  if (tree.exists(variable("CUDACXX"))) folders.push_back(folder_of(folder_of(variable("CUDACXX"))));
  for (const std::string& folder : variable_entries("LD_LIBRARY_PATH")) {
    if (file_name_of(tree.resolved(folder)).starts_with("lib") && !contains(folder, "/targets/"))
      folders.push_back(folder + "/..");
  }
  append(folders, prefixes);
  for (const std::string& prefix : prefixes)
    append(folders, tree.find(prefix, {"lib/python3*/*-packages/nvidia/cu[0-9]*",
                                       "lib/python3*/*-packages/nvidia/cuda_runtime"}));
  return folders;
}

std::string list_of(const FileTree& tree, const std::vector<Toolkit>& toolkits) {
  Paths items;
  for (const Toolkit& toolkit : toolkits)
    items.push_back(format("{} in {}", toolkit.version.text(), tree.shown(toolkit.root)));
  return items.empty() ? "none" : join(items, ", ");
}

Toolkit wanted_toolkit(const FileTree& tree, std::vector<Toolkit>& toolkits, const std::string& wanted) {
  if (!first_match(wanted, "^[0-9]+(\\.[0-9]+)*$").empty()) {
    for (const bool needs_nvcc : {true, false}) {
      for (const Toolkit& toolkit : toolkits) {
        if (toolkit.version.starts_with(Version(wanted)) && !(needs_nvcc && toolkit.nvcc.empty())) return toolkit;
      }
    }
    throw Error("CUDA {} was not found (found: {}); give its folder instead", wanted, list_of(tree, toolkits));
  }
  // People also give the path of bin or of nvcc.
  std::string folder = tree.resolved(wanted);
  if (file_name_of(folder).starts_with("nvcc")) folder = folder_of(folder);
  if (file_name_of(folder) == "bin") folder = folder_of(folder);
  const auto toolkit = toolkit_at(tree, folder);
  if (!toolkit)
    throw Error("{}: there is no CUDA toolkit here; give a version, or the folder that holds bin/nvcc", wanted);
  if (std::ranges::count(toolkits, toolkit->root, &Toolkit::root) == 0) toolkits.push_back(*toolkit);
  return *toolkit;
}

}  // namespace

std::string Toolkit::library_folder() const { return runtime_library.empty() ? "" : folder_of(runtime_library); }

bool Toolkit::compiles_for(const Card& card) const {
  return !card.capability.known() || !oldest_card.known() ||
         (card.capability >= oldest_card && card.capability <= newest_card);
}

bool Toolkit::suits(const Driver& driver) const {
  const DriverFit fit = driver.fit(version);
  return (fit == DriverFit::full || fit == DriverFit::unknown) &&
         std::ranges::all_of(driver.cards, [&](const Card& card) { return compiles_for(card); });
}

std::optional<Toolkit> toolkit_at(const FileTree& tree, const std::string& folder) {
  const std::string root = root_at(tree, folder);
  if (root.empty()) return {};
  Toolkit toolkit{root, kind_of(tree, root)};
  toolkit.nvcc = tree.find_first(root, {"bin/nvcc", "bin/nvcc.exe"});
  const std::string prefix = root == debian_root ? "/usr" : root;
  const std::string header = tree.find_first(prefix, {"include/cuda_runtime.h", "targets/*/include/cuda_runtime.h"});
  if (!header.empty()) toolkit.header_folder = folder_of(header);
  // A conda environment's lib comes last: on the loader's path it would replace the system's libraries.
  toolkit.runtime_library =
      tree.find_first(prefix, {"lib64/libcudart.so.*", "targets/*/lib/libcudart.so.*", "lib/libcudart.so.*",
                               "lib/*-linux-gnu/libcudart.so.*", "bin/cudart64_*.dll", "bin/x64/cudart64_*.dll"});
  toolkit.version = version_of(tree, toolkit);
  learn_cards(tree, toolkit);
  return toolkit;
}

std::vector<Toolkit> find_toolkits(const FileTree& tree) {
  std::vector<Toolkit> toolkits;
  for (const std::string& folder : likely_folders(tree)) {
    const std::string root = root_at(tree, folder);
    if (root.empty() || std::ranges::count(toolkits, root, &Toolkit::root) > 0) continue;
    if (const auto toolkit = toolkit_at(tree, root)) toolkits.push_back(*toolkit);
  }
  // A folder such as /usr/local may only link to another toolkit's runtime.
  const auto whole = toolkits;
  std::erase_if(toolkits, [&](const Toolkit& toolkit) {
    return toolkit.nvcc.empty() && std::ranges::any_of(whole, [&](const Toolkit& other) {
             return other.root.size() > toolkit.root.size() &&
                    lies_in(tree.resolved(toolkit.runtime_library), other.root);
           });
  });
  std::ranges::stable_sort(toolkits, std::greater{}, &Toolkit::version);
  return toolkits;
}

NvccOnPath nvcc_on_path(const FileTree& tree) {
  for (const std::string& command : tree.find_programs("nvcc")) {
    if (std::string compiler = compiler_behind(tree, command); !compiler.empty()) return {command, compiler};
  }
  return {};
}

std::optional<Toolkit> choose_toolkit(const FileTree& tree, const Driver& driver, std::vector<Toolkit>& toolkits,
                                      const std::optional<std::string>& wanted) {
  if (wanted) return wanted_toolkit(tree, toolkits, *wanted);
  Paths compilers{nvcc_on_path(tree).compiler, compiler_behind(tree, variable("CUDACXX"))};
  for (const std::string& name : toolkit_variables) {
    if (const auto named = toolkit_at(tree, variable(name))) compilers.push_back(named->nvcc);
  }
  for (const std::string& compiler : compilers) {
    if (!compiler.empty()) return wanted_toolkit(tree, toolkits, compiler);
  }
  for (const bool must_suit : {true, false}) {
    for (const Toolkit& toolkit : toolkits) {
      if (!toolkit.nvcc.empty() && (!must_suit || toolkit.suits(driver))) return toolkit;
    }
  }
  return {};
}

}  // namespace gyrus::setup
