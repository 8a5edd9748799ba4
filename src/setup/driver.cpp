#include "setup/driver.h"

#include <dlfcn.h>

#include <array>

#include "io/path.h"

namespace gyrus::setup {
namespace {

/// Windows calls 560.94 "32.0.15.6094": NVIDIA's number is the last five digits.
Version windows_driver_version(const FileTree& tree) {
  Version newest;
  for (const std::string& file : tree.find("", {"Windows/System32/DriverStore/FileRepository/nv*.inf_*/nv*.inf",
                                                "usr/lib/wsl/drivers/nv*.inf_*/nv*.inf"})) {
    const std::string text = tree.read(file);
    // NVIDIA's sound and USB drivers lie here too, with numbers of their own.
    if (first_match(text, "^Class *= *Display").empty()) continue;
    const auto digits = first_match(text, "^DriverVer.*\\.[0-9]*([0-9])\\.([0-9]{1,4})[^0-9.]*$");
    if (digits.empty()) continue;
    const std::string five = format("{}{:0>4}", digits[1], digits[2]);
    newest = std::max(newest, Version(five.substr(0, 3) + "." + five.substr(3)));
  }
  return newest;
}

std::vector<Card> listed_cards(const FileTree& tree) {
  std::vector<Card> cards;
  for (const std::string& file : tree.find("/proc/driver/nvidia", {"gpus/*/information", "cards/*"})) {
    const auto model = first_match(tree.read(file), "^Model:[ \t]*(.+)");
    if (!model.empty()) cards.push_back({model[1], capability_of(model[1])});
  }
  if (!cards.empty()) return cards;
  for (const std::string& device : tree.find("/sys/bus/pci/devices", {"*"})) {
    const bool is_display = tree.read(device + "/class").starts_with("0x03");
    if (is_display && tree.read(device + "/vendor").starts_with("0x10de"))
      cards.push_back({"NVIDIA card at PCI " + file_name_of(device), {}});
  }
  return cards;
}

/// Calls a function of the driver's API. One that an old driver lacks counts as CUDA_ERROR_NOT_FOUND.
template <class... Values>
int call(void* library, const char* name, Values... values) {
  const auto function = reinterpret_cast<int (*)(Values...)>(dlsym(library, name));
  return function == nullptr ? 500 : function(values...);
}

Card ask_for_card(void* library, int index) {
  constexpr int major_attribute = 75, minor_attribute = 76;
  int device = 0, first = 0, second = 0;
  std::array<char, 256> name{};
  call(library, "cuDeviceGet", &device, index);
  call(library, "cuDeviceGetName", name.data(), static_cast<int>(name.size()) - 1, device);
  call(library, "cuDeviceGetAttribute", &first, major_attribute, device);
  call(library, "cuDeviceGetAttribute", &second, minor_attribute, device);
  return {name.data(), {first, second}};
}

}  // namespace

Driver::Driver(const FileTree& tree)
    : library(tree.is_windows() ? tree.find_first("", {"Windows/System32/nvcuda.dll"})
                                : tree.find_library("libcuda.so.1")),
      library_file(tree.resolved(library)),
      library_version(library_file, "libcuda\\.so\\.([0-9]{3,}\\.[0-9.]+)$"),
      is_windows(tree.is_windows() || tree.is_wsl()),
      cards(listed_cards(tree)) {
  version = is_windows
                ? windows_driver_version(tree)
                : Version(tree.read("/proc/driver/nvidia/version"), "^NVRM.*Module[^.]* ([0-9]+\\.[0-9.]+)( |$)");
}

void Driver::start() {
  void* loaded = library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY);
  if (loaded == nullptr) return;
  answer = DriverAnswer{call(loaded, "cuInit", 0U)};
  const char* message = nullptr;
  if (call(loaded, "cuGetErrorString", answer->status, &message) == 0 && message != nullptr) answer->message = message;
  int number = 0;
  if (call(loaded, "cuDriverGetVersion", &number) == 0 && number > 0) answer->newest_cuda = Version::of_cuda(number);
  if (!works()) return;
  int count = 0;
  call(loaded, "cuDeviceGetCount", &count);
  cards.clear();
  for (int index = 0; index < count; ++index) cards.push_back(ask_for_card(loaded, index));
  // Sandboxes pass the card on without /proc/driver.
  if (!version.known()) version = library_version;
}

DriverFit Driver::fit(const Version& toolkit) const {
  using enum DriverFit;
  if (answer && answer->newest_cuda.known() && toolkit.known()) {
    if (answer->newest_cuda >= toolkit.first_two()) return full;
    return toolkit.part(0) >= 11 && toolkit.part(0) == answer->newest_cuda.part(0) ? machine_code_only : too_old;
  }
  const Version& number = is_compat_library() ? std::max(version, library_version) : version;
  const Release* release = release_of(toolkit);
  // A Jetson counts its drivers from 21, apart from all others.
  if (release == nullptr || number.part(0) < 100 || !needs(*release).full.known()) return unknown;
  if (number >= needs(*release).full) return full;
  return number >= needs(*release).floor ? machine_code_only : too_old;
}

}  // namespace gyrus::setup
