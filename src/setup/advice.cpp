#include "setup/advice.h"

#include <ranges>

#include "base/text.h"
#include "setup/shells.h"

namespace gyrus::setup {

std::string driver_advice(const Machine& machine, const Version& at_least) {
  const std::string driver = at_least.known() ? format("driver {} or later", at_least.text()) : "NVIDIA's driver";
  if (machine.tree.is_windows()) return format("install {} from nvidia.com/drivers", driver);
  if (machine.tree.is_wsl())
    return format("in Windows, not in Linux, install {} from nvidia.com/drivers, then run wsl --shutdown", driver);
  const std::string system = machine.tree.read("/etc/os-release");
  const auto is = [&](const std::string& names) {
    return !first_match(system, "^ID(_LIKE)?=.*(" + names + ")").empty();
  };
  std::string how = "with the installer from nvidia.com/drivers";
  if (is("debian")) how = "with sudo apt install cuda-drivers, from NVIDIA's repository";
  if (is("ubuntu")) how = "with sudo ubuntu-drivers install";
  if (is("rhel|fedora")) how = "with sudo dnf install cuda-drivers, from NVIDIA's repository";
  if (is("arch")) how = "with sudo pacman -S nvidia-open";
  return format("install {} {}, and reboot", driver, how);
}

std::string switch_command(const Machine& machine, const Toolkit& toolkit) {
  if (!machine.tree.is_windows()) return applying(login_shell(), {"--cuda", toolkit.root});
  return format(R"($env:CUDA_PATH = {}; $env:Path = "$env:CUDA_PATH\bin;$env:Path")",
                quoted(Shell::powershell, machine.tree.shown(toolkit.root)));
}

std::string toolkit_advice(const Machine& machine) {
  for (const Toolkit& toolkit : machine.toolkits) {
    if (!toolkit.nvcc.empty() && toolkit.suits(machine.driver))
      return format("use CUDA {}: {}", toolkit.version.text(), switch_command(machine, toolkit));
  }
  for (const Release& release : std::views::reverse(releases())) {
    const Toolkit offered{
        .version = release.toolkit, .oldest_card = release.oldest_card, .newest_card = release.newest_card};
    if (!offered.suits(machine.driver)) continue;
    const std::string& number = release.toolkit.text();
    return release.toolkit.part(0) >= 12
               ? format("install CUDA {0}, which needs no root: conda install -c conda-forge cuda-toolkit={0}", number)
               : format("install CUDA {} from developer.nvidia.com/cuda-toolkit-archive", number);
  }
  return "update the driver first, since no toolkit suits both it and the cards";
}

std::string set_command(const std::string& name, const std::string& value) {
  return assignment(login_shell(), name, value);
}

std::string driver_name(const Driver& driver) {
  if (driver.version.known()) return "driver " + driver.version.text();
  return driver.answer && driver.answer->newest_cuda.known() ? "a driver for CUDA " + driver.answer->newest_cuda.text()
                                                             : "the driver";
}

}  // namespace gyrus::setup
