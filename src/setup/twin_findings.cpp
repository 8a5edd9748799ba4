#include <algorithm>
#include <ranges>

#include "setup/advice.h"
#include "setup/findings.h"

namespace gyrus::setup {
namespace {

using Check = std::optional<Finding>;

/// The first that compiles C++20.
const Version oldest_toolkit_for_gyrus(12, 0);

/// With the newest toolkit that the driver runs and that knows the card.
std::string rebuild_advice(const Machine& machine, const Version& capability) {
  for (const Release& release : std::views::reverse(releases())) {
    const bool knows_card =
        !capability.known() || (capability >= release.oldest_card && capability <= release.newest_card);
    if (release.toolkit < oldest_toolkit_for_gyrus || !knows_card ||
        machine.driver.fit(release.toolkit) == DriverFit::too_old)
      continue;
    return format("build gyrus with CUDA {}.x: cmake -B build {}", release.toolkit.part(0),
                  capability.known() ? format("-DCMAKE_CUDA_ARCHITECTURES={}", capability.architecture())
                                     : "-DGYRUS_ALL_GPUS=ON");
  }
  return "use the programs without _cuda";
}

/// The twins use the first card.
Card first_card(const Machine& machine) { return machine.driver.cards.empty() ? Card{} : machine.driver.cards.front(); }

Check old_driver(const Machine& machine) {
  const Version runtime = Version::of_cuda(machine.twins->runtime);
  if (machine.driver.fit(runtime) != DriverFit::too_old) return {};
  const Release* release = release_of(runtime);
  const Version capability = first_card(machine).capability;
  std::string fix = rebuild_advice(machine, capability);
  // No driver helps a card that the runtime has dropped.
  if (release != nullptr && (!capability.known() || capability >= release->oldest_card))
    fix = format("{}; or {}", driver_advice(machine, machine.driver.needs(*release).floor), fix);
  return Finding{
      "twins-need-newer-driver", Stops::twins, insufficient_driver,
      format("the twins are built with CUDA {}, which {} cannot run", runtime.text(), driver_name(machine.driver)),
      fix};
}

Check other_card(const Machine& machine) {
  const Card card = first_card(machine);
  const CudaBuild& twins = *machine.twins;
  const int wanted = card.capability.architecture();
  const auto runs = [&](int built) { return built / 10 == wanted / 10 && built <= wanted; };
  if (!card.capability.known() || std::ranges::any_of(twins.architectures, runs)) return {};
  const std::string cause = format("the twins have no machine code for the {} (sm_{})", card.name, wanted);
  const std::string fix = rebuild_advice(machine, card.capability);
  if (!twins.has_ptx || twins.architectures.back() > wanted)
    return Finding{"twins-lack-card", Stops::twins, no_kernel_image, cause, fix};
  if (machine.driver.fit(Version::of_cuda(twins.runtime)) == DriverFit::machine_code_only)
    return Finding{"twins-ptx-too-new", Stops::twins, unsupported_ptx,
                   cause + ", and the driver is older than their PTX", fix};
  return Finding{"twins-use-ptx", Stops::nothing, "a slow first start", cause + ", so the driver must compile them",
                 fix};
}

}  // namespace

Findings judge_twins(const Machine& machine) {
  if (machine.twins) return run_checks(machine, old_driver, other_card);
  return {{"twins-not-built", Stops::twins, "this program was built without CUDA",
           "this gyrus was built where there was no nvcc",
           "install a release of gyrus, or " + rebuild_advice(machine, first_card(machine).capability)}};
}

}  // namespace gyrus::setup
