// Why CUDA does not start. Each check goes by the files, and on this machine also by the status that cuInit gave.
#include <algorithm>

#include "io/path.h"
#include "setup/advice.h"
#include "setup/findings.h"

namespace gyrus::setup {
namespace {

using Check = std::optional<Finding>;

const std::string no_device = "no CUDA-capable device is detected (100)";

bool is_container(const FileTree& tree) { return tree.has({".dockerenv", "run/.containerenv", ".singularity.d"}); }
const std::string container_advice = "start the container with docker run --gpus all, or apptainer run --nv";

bool is_loaded(const Machine& machine) {
  if (machine.tree.is_windows()) return !machine.driver.library.empty();
  if (machine.tree.is_wsl()) return machine.tree.has({"usr/lib/wsl/lib/libcuda.so.1"});
  return machine.driver.version.known();
}

bool has_module(const FileTree& tree, const std::string& name) {
  return !first_match(tree.read("/proc/modules"), "^" + name + " ").empty();
}

/// The command that takes the library's folder off LD_LIBRARY_PATH, if that is how the loader came to it.
std::optional<std::string> unlisting_command(const Machine& machine) {
  Paths entries = variable_entries("LD_LIBRARY_PATH");
  const std::string folder = machine.tree.resolved(folder_of(machine.driver.library));
  if (std::erase_if(entries, [&](const std::string& entry) { return machine.tree.resolved(entry) == folder; }) == 0)
    return {};
  return set_command("LD_LIBRARY_PATH", join(entries, ":"));
}

std::string hiding_advice(const Machine& machine) {
  return unlisting_command(machine).value_or(
      format("delete {}, or take its folder out of /etc/ld.so.conf.d, then run sudo ldconfig", machine.driver.library));
}

bool is_stub(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (driver.answer) return driver.status() == 34;
  if (driver.library.empty()) return false;
  const auto is_copy_from = [&](const Toolkit& toolkit) {
    const std::string stub = machine.tree.read(toolkit.library_folder() + "/stubs/libcuda.so");
    return !stub.empty() && stub == machine.tree.read(driver.library);
  };
  return contains(driver.library_file, "/stubs/") || std::ranges::any_of(machine.toolkits, is_copy_from);
}

Check stub_library(const Machine& machine) {
  if (!is_stub(machine)) return {};
  return Finding{
      "stub-libcuda", Stops::twins, "CUDA driver is a stub library (34)",
      format("{} is the toolkit's stub, which is only for linking, and hides the driver", machine.driver.library),
      hiding_advice(machine)};
}

Finding unloaded_module(const Machine& machine) {
  const FileTree& tree = machine.tree;
  Finding finding{"module-not-loaded", Stops::twins,
                  "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver",
                  "the driver is installed, but its kernel module is not loaded", "sudo modprobe nvidia"};
  const std::string kernel = join(split(tree.read("/proc/sys/kernel/osrelease")), "");
  const std::string modules = "/lib/modules/" + kernel;
  // The variable's last byte is its value.
  const bool secure_boot = tree.read(tree.find_first("/sys/firmware/efi/efivars", {"SecureBoot-*"})).ends_with('\1');
  if (has_module(tree, "nouveau")) {
    finding.cause = "nouveau holds the card, so NVIDIA's kernel module cannot load";
    finding.fix =
        "echo 'blacklist nouveau' | sudo tee /etc/modprobe.d/no-nouveau.conf, rebuild the initramfs "
        "(sudo update-initramfs -u, or sudo dracut -f), and reboot";
  } else if (tree.exists(modules) &&
             tree.find(modules, {"*/nvidia*.ko*", "*/*/nvidia*.ko*", "*/*/*/nvidia*.ko*"}).empty()) {
    finding.cause = format("the driver's kernel module was not built for kernel {}", kernel);
    finding.fix =
        format("install that kernel's headers, then run sudo dkms autoinstall -k {} && sudo modprobe nvidia", kernel);
  } else if (secure_boot) {
    finding.symptom = "could not insert 'nvidia': Key was rejected by service";
    finding.cause = "the kernel module is not loaded, and Secure Boot loads only modules signed by an enrolled key";
    finding.fix = format(
        "sudo mokutil --import {}, reboot, and confirm the key",
        tree.has({"var/lib/shim-signed/mok/MOK.der"}) ? "/var/lib/shim-signed/mok/MOK.der" : "/var/lib/dkms/mok.pub");
  }
  return finding;
}

Check absent_driver(const Machine& machine) {
  if (is_loaded(machine)) return {};
  const Driver& driver = machine.driver;
  const bool has_library = !driver.library.empty() && !is_stub(machine);
  if (driver.cards.empty() && !driver.is_windows) {
    const std::string note = has_library ? format("; {} is a library with no kernel module", driver.library) : "";
    return Finding{
        "no-card", Stops::twins, has_library ? no_device : insufficient_driver,
        "this machine shows no NVIDIA card" + note,
        format("use the programs without _cuda, or a machine with a card: on a cluster, ask for one (srun --gpus=1){}",
               is_container(machine.tree) ? "; if the host has one, " + container_advice : "")};
  }
  if (has_library && !driver.is_windows) return unloaded_module(machine);
  return Finding{"no-driver", Stops::twins, insufficient_driver, "NVIDIA's driver is not installed",
                 driver_advice(machine)};
}

Check absent_library(const Machine& machine) {
  if (!is_loaded(machine) || !machine.driver.library.empty()) return {};
  Finding finding{"no-libcuda", Stops::twins, "libcuda.so.1: cannot open shared object file: No such file or directory",
                  "the kernel module is loaded, but the driver's library is missing",
                  is_container(machine.tree) ? container_advice : driver_advice(machine)};
  const std::string elsewhere =
      machine.tree.find_first("/usr", {"lib/wsl/lib/libcuda.so.1", "lib64/nvidia*/libcuda.so.1",
                                       "lib/nvidia*/libcuda.so.1", "local/nvidia/lib*/libcuda.so.1"});
  if (elsewhere.empty()) return finding;
  Paths entries = variable_entries("LD_LIBRARY_PATH");
  entries.insert(entries.begin(), folder_of(elsewhere));
  finding.cause = format("the loader does not look in {}, where the driver's library is", entries.front());
  finding.fix = set_command("LD_LIBRARY_PATH", join(entries, ":"));
  return finding;
}

Check mismatched_library(const Machine& machine) {
  const Driver& driver = machine.driver;
  const bool differs = !driver.is_windows && driver.version.known() && driver.library_version.known() &&
                       driver.version != driver.library_version;
  // Only data-centre cards take a library that is newer than the module.
  const bool is_desktop =
      std::ranges::any_of(driver.cards, [](const Card& card) { return contains(card.name, "GeForce"); });
  const bool is_forward = driver.is_compat_library() && driver.library_version > driver.version;
  if (driver.status() != 803 && driver.status() != 804 && (!differs || (is_forward && !is_desktop))) return {};
  const bool on_wrong_card = driver.status() == 804 || (!driver.answer && is_forward);
  return Finding{
      "driver-mismatch", Stops::twins,
      on_wrong_card ? "forward compatibility was attempted on non supported HW (804)"
                    : "Driver/library version mismatch; unsupported display driver / cuda driver combination (803)",
      format("{} does not go with the loaded kernel module{}", driver.library_file,
             driver.version.known() ? ", which is " + driver.version.text() : ""),
      driver.is_compat_library() ? hiding_advice(machine)
                                 : unlisting_command(machine).value_or("sudo reboot, which loads the upgraded module")};
}

Check linux_driver_in_wsl(const Machine& machine) {
  if (!machine.tree.is_wsl() || !machine.driver.library_version.known()) return {};
  return Finding{
      "linux-driver-in-wsl", Stops::twins, no_device,
      format("{} belongs to a Linux driver, and hides Windows's in /usr/lib/wsl/lib", machine.driver.library_file),
      unlisting_command(machine).value_or("sudo apt purge 'libnvidia-compute-*' 'nvidia-driver-*' 'cuda-drivers*'")};
}

Check hidden_cards(const Machine& machine) {
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return {};
  const std::string value = variable("CUDA_VISIBLE_DEVICES");
  // CUDA reads the list up to its first invalid entry.
  const std::string first = value.substr(0, value.find(','));
  const int index = parse_integer(first).value_or(-1);
  const auto& cards = machine.driver.cards;
  const bool is_valid = first.starts_with("GPU-") || first.starts_with("MIG-") ||
                        (index >= 0 && (cards.empty() || index < std::ssize(cards)));
  if (is_valid && !(machine.driver.status() == 100 && is_loaded(machine) && index < 0)) return {};
  return Finding{"hidden-cards", Stops::twins, no_device,
                 format("CUDA_VISIBLE_DEVICES is '{}', which names no card", value),
                 "in a batch job, ask for a card (--gpus=1); otherwise " + set_command("CUDA_VISIBLE_DEVICES", "0")};
}

/// NVIDIA's helper, by which any user's program loads the modules and makes the device files.
bool loads_on_demand(const FileTree& tree) { return tree.has({"usr/bin/nvidia-modprobe"}); }

Check closed_devices(const Machine& machine) {
  const FileTree& tree = machine.tree;
  if (!is_loaded(machine) || machine.driver.is_windows || !tree.has({"dev"})) return {};
  const Paths cards = tree.find("/dev", {"nvidia[0-9]*", "nvhost-gpu"});
  const auto is_open = [&](const std::string& path) { return tree.may_write(path); };
  if (cards.empty() ? loads_on_demand(tree) && !machine.driver.answer
                    : is_open("/dev/nvidiactl") && std::ranges::any_of(cards, is_open))
    return {};
  if (cards.empty()) {
    return Finding{"no-device-files", Stops::twins, no_device, "/dev/nvidia0 is missing",
                   is_container(tree) ? container_advice : "sudo nvidia-smi, which makes the device files"};
  }
  return Finding{"no-device-access", Stops::twins, no_device,
                 "you may not open /dev/nvidiactl or the cards' files beside it",
                 "join the group that ls -l /dev/nvidia* shows (sudo usermod -aG video $USER), and log in again"};
}

Check broken_unified_memory(const Machine& machine) {
  const FileTree& tree = machine.tree;
  // The module came with driver 331.
  const bool is_missing = machine.driver.version.part(0) >= 331 && has_module(tree, "nvidia") &&
                          !has_module(tree, "nvidia_uvm") && !loads_on_demand(tree);
  if (machine.driver.status() != 999 && !is_missing) return {};
  return Finding{"nvidia-uvm", Stops::twins, "unknown error (999)",
                 is_missing ? "the kernel module nvidia_uvm is not loaded"
                            : "the kernel module nvidia_uvm is stuck, as often after a suspend",
                 is_missing ? "sudo modprobe nvidia_uvm"
                            : "stop all CUDA programs, then run sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm"};
}

Check stopped_fabric_manager(const Machine& machine) {
  const FileTree& tree = machine.tree;
  const bool is_missing = tree.has({"proc/driver/nvidia-nvswitch/devices/*"}) && !is_container(tree) &&
                          !tree.has({"usr/bin/nv-fabricmanager"});
  if (machine.driver.status() != 802 && !is_missing) return {};
  return Finding{"fabric-manager", Stops::twins, "system not yet initialized (802)",
                 "the cards are joined by NVSwitch, and its fabric manager is not running",
                 format("install nvidia-fabricmanager in the very version of {}, then run sudo systemctl enable --now "
                        "nvidia-fabricmanager",
                        driver_name(machine.driver))};
}

}  // namespace

Findings judge_driver(const Machine& machine) {
  if (machine.driver.works()) return {};
  Findings findings =
      run_checks(machine, stub_library, absent_driver, absent_library, mismatched_library, linux_driver_in_wsl,
                 hidden_cards, closed_devices, broken_unified_memory, stopped_fabric_manager);
  if (const auto& answer = machine.driver.answer; findings.empty() && answer) {
    findings.push_back({"driver-error", Stops::twins, format("{} ({})", answer->message, answer->status),
                        "the driver does not start, for a reason that its files do not show",
                        "see what nvidia-smi and sudo dmesg | grep NVRM say; a reboot often mends it"});
  }
  return findings;
}

}  // namespace gyrus::setup
