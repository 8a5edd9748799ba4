// Why the chosen toolkit does not build programs, or builds ones that do not run here. The twins need no toolkit.
#include <algorithm>

#include "io/path.h"
#include "setup/advice.h"
#include "setup/findings.h"
#include "setup/nvcc_profile.h"

namespace gyrus::setup {
namespace {

using Check = std::optional<Finding>;

std::string name_of(const Toolkit& toolkit) { return "CUDA " + toolkit.version.text(); }

Check other_toolkit_first(const Machine& machine) {
  const Toolkit& toolkit = *machine.toolkit;
  const NvccOnPath first = nvcc_on_path(machine.tree);
  if (machine.tree.is_windows() || first.compiler == machine.tree.resolved(toolkit.nvcc)) return {};
  return Finding{"nvcc-not-on-path", Stops::nothing, "nvcc: command not found; Failed to find nvcc",
                 first.command.empty() ? format("{} is not on the PATH", toolkit.nvcc)
                                       : format("{} comes before {} on the PATH", first.command, toolkit.nvcc),
                 switch_command(machine, toolkit)};
}

Check mixed_toolkits(const Machine& machine) {
  for (const std::string& name : toolkit_variables) {
    const auto named = toolkit_at(machine.tree, variable(name));
    if (machine.toolkit_was_asked_for || variable(name).empty() || (named && named->root == machine.toolkit->root))
      continue;
    if (machine.tree.is_windows() && !named) continue;
    return Finding{
        "mixed-toolkits", Stops::nothing, "builds that take nvcc from one toolkit and headers from another",
        format("{} is {}, but nvcc is that of {}", name, variable(name), machine.tree.shown(machine.toolkit->root)),
        switch_command(machine, *machine.toolkit)};
  }
  return {};
}

Check old_driver(const Machine& machine) {
  const Toolkit& toolkit = *machine.toolkit;
  const DriverFit fit = machine.driver.fit(toolkit.version);
  if (fit == DriverFit::full || fit == DriverFit::unknown) return {};
  const Release* release = release_of(toolkit.version);
  const bool is_listed = release != nullptr && release->toolkit == toolkit.version.first_two();
  const DriverNeeds needs = is_listed ? machine.driver.needs(*release) : DriverNeeds{};
  const std::string driver = driver_name(machine.driver);
  const auto fix = [&](const Version& at_least) {
    return format("{}; or {}", toolkit_advice(machine), driver_advice(machine, at_least));
  };
  if (fit == DriverFit::too_old) {
    return Finding{"toolkit-needs-newer-driver", Stops::compiling, insufficient_driver,
                   format("{} cannot run what {} builds", driver, name_of(toolkit)), fix(needs.floor)};
  }
  return Finding{"toolkit-ptx-too-new", Stops::nothing, unsupported_ptx,
                 format("{} runs the machine code of {}, but not its PTX", driver, name_of(toolkit)),
                 "compile with -arch=native; or " + fix(needs.full)};
}

Check unknown_card(const Machine& machine) {
  const Toolkit& toolkit = *machine.toolkit;
  for (const Card& card : machine.driver.cards) {
    if (toolkit.compiles_for(card)) continue;
    // A newer card still runs the PTX.
    return Finding{"toolkit-lacks-card", card.capability < toolkit.oldest_card ? Stops::compiling : Stops::nothing,
                   format("nvcc fatal : Unsupported gpu architecture 'sm_{}'; {}", card.capability.architecture(),
                          no_kernel_image),
                   format("{} compiles for compute capabilities {} to {}, and the {} has {}", name_of(toolkit),
                          toolkit.oldest_card.text(), toolkit.newest_card.text(), card.name, card.capability.text()),
                   toolkit_advice(machine)};
  }
  return {};
}

std::string host_compiler_advice(const Machine& machine, const HostLimits& limits) {
  const auto& compilers = machine.host_compilers;
  const auto good =
      std::ranges::find_if(compilers, [&](const HostCompiler& compiler) { return limits.accept(compiler); });
  if (machine.tree.is_windows()) {
    if (good != compilers.end())
      return format("run vcvars64.bat -vcvars_ver={0}, or give CMake -T version={0}", good->version.text());
    return format("in the Visual Studio Installer, add \"Desktop development with C++\"{}",
                  limits.newest.known() ? format(" with MSVC {} or earlier", limits.newest.text()) : "");
  }
  if (good != compilers.end())
    return format("give nvcc -ccbin {0}, and CMake -DCMAKE_CUDA_HOST_COMPILER={0}", shell_line({good->path}));
  if (compilers.empty()) return "sudo apt install g++, or sudo dnf install gcc-c++";
  return format(
      "install GCC {0} (sudo apt install g++-{0}, or conda install -c conda-forge gxx={0}), and name it with nvcc "
      "-ccbin",
      limits.newest.text());
}

Check wrong_host_compiler(const Machine& machine) {
  const HostLimits limits = host_limits(machine.tree, *machine.toolkit);
  const bool windows = machine.tree.is_windows();
  if (machine.host_compilers.empty()) {
    return Finding{"no-host-compiler", Stops::compiling,
                   windows ? "nvcc fatal : Cannot find compiler 'cl.exe' in PATH"
                           : "nvcc fatal : Failed to preprocess host compiler properties",
                   windows ? "nvcc needs Visual Studio's C++ compiler" : "nvcc needs g++, which is not on the PATH",
                   host_compiler_advice(machine, limits)};
  }
  const HostCompiler& compiler = machine.host_compilers.front();
  if (limits.accept(compiler) || contains(standing_nvcc_flags(), "-allow-unsupported-compiler")) return {};
  return Finding{"unsupported-host-compiler", Stops::compiling,
                 windows ? "unsupported Microsoft Visual Studio version!" : "unsupported GNU version!",
                 format("{} takes {} {}to {}, and {} is {}", name_of(*machine.toolkit), compiler.family,
                        limits.oldest.known() ? limits.oldest.text() + " " : "up ", limits.newest.text(),
                        machine.tree.shown(compiler.path), compiler.version.text()),
                 host_compiler_advice(machine, limits)};
}

Check absent_visual_studio_rules(const Machine& machine) {
  const FileTree& tree = machine.tree;
  if (!tree.is_windows() || machine.host_compilers.empty()) return {};
  const std::string& compiler = machine.host_compilers.front().path;
  const Paths rules =
      tree.find(compiler.substr(0, compiler.find("/VC/")), {"MSBuild/Microsoft/VC/v*/BuildCustomizations"});
  const std::string file = format("/CUDA {}.props", machine.toolkit->version.first_two().text());
  if (rules.empty() ||
      std::ranges::any_of(rules, [&](const std::string& folder) { return tree.exists(folder + file); }))
    return {};
  return Finding{
      "no-visual-studio-rules", Stops::nothing, "No CUDA toolset found",
      format("Visual Studio lacks the build rules of {}, as when it is installed second", name_of(*machine.toolkit)),
      format("copy the files of {} to {}",
             tree.shown(machine.toolkit->root + "/extras/visual_studio_integration/MSBuildExtensions"),
             tree.shown(rules.back()))};
}

Check lost_headers(const Machine& machine) {
  const FileTree& tree = machine.tree;
  const Toolkit& toolkit = *machine.toolkit;
  const auto finds_them = [&](const std::string& nvcc) {
    return std::ranges::any_of(header_search_path(tree, folder_of(nvcc)),
                               [&](const std::string& folder) { return tree.exists(folder + "/cuda_runtime.h"); });
  };
  Finding finding{"nvcc-lacks-headers", Stops::compiling, "fatal error: cuda_runtime.h: No such file or directory"};
  const NvccOnPath first = nvcc_on_path(tree);
  if (finds_them(toolkit.nvcc)) {
    // nvcc looks for its profile beside the name that it was started by.
    const bool is_link = tree.resolved(first.command) == tree.resolved(toolkit.nvcc);
    if (!is_link || tree.exists(folder_of(first.command) + "/nvcc.profile")) return {};
    finding.cause = format("{} is a link, and nvcc looks for its nvcc.profile beside the link", first.command);
    finding.fix = switch_command(machine, toolkit);
  } else if (toolkit.header_folder.empty()) {
    finding.cause = format("{} has nvcc, but not the runtime's headers", tree.shown(toolkit.root));
    finding.fix = "install the package cuda-cudart-dev of the same version";
    if (toolkit.kind == "pip")
      finding.fix = format("pip install 'nvidia-cuda-runtime=={}.*'", toolkit.version.first_two().text());
  } else {
    const std::string profile = tree.shown(folder_of(toolkit.nvcc) + "/nvcc.profile");
    const std::string headers = tree.shown(toolkit.header_folder);
    finding.cause = format("{} does not lead to {}", profile, headers);
    finding.fix = format("give nvcc -I{}, or add this line to {}: INCLUDES += \"-I{}\" $(_SPACE_)",
                         tree.is_windows() ? '"' + headers + '"' : shell_line({headers}), profile, headers);
  }
  return finding;
}

Check lost_runtime(const Machine& machine) {
  const Toolkit& toolkit = *machine.toolkit;
  const std::string name = file_name_of(toolkit.runtime_library);
  if (machine.tree.is_windows() || name.empty() || !machine.tree.find_library(name).empty()) return {};
  return Finding{
      "no-libcudart", Stops::nothing, name + ": cannot open shared object file: No such file or directory",
      format("the loader does not look in {}, which programs with the shared runtime need", toolkit.library_folder()),
      switch_command(machine, toolkit)};
}

}  // namespace

Findings judge_toolkit(const Machine& machine) {
  if (!machine.toolkit || machine.toolkit->nvcc.empty()) {
    return {{"no-toolkit", Stops::nothing, "nvcc: command not found",
             format("{}. The twins need none; your own CUDA code does",
                    machine.toolkit ? machine.toolkit->root + " has no nvcc" : "no toolkit with nvcc was found"),
             toolkit_advice(machine)}};
  }
  return run_checks(machine, old_driver, unknown_card, wrong_host_compiler, lost_headers, absent_visual_studio_rules,
                    other_toolkit_first, mixed_toolkits, lost_runtime);
}

}  // namespace gyrus::setup
