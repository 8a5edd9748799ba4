// The facts of data/cuda: what each release of the toolkit needs, and what each card is.
#pragma once

#include "setup/version.h"

namespace gyrus::setup {

struct DriverNeeds {
  /// The driver that came with the release, which does all that it offers.
  Version full;
  /// The oldest that runs its machine code, though not its PTX.
  Version floor;
};

struct Release {
  Version toolkit;
  DriverNeeds on_linux, on_windows;
  Version oldest_card, newest_card, newest_gcc;
};

/// From the oldest to the newest.
const std::vector<Release>& releases();
/// The toolkit's row, or the last before it with the same major version. Null if there is none.
const Release* release_of(const Version& toolkit);

/// The compute capability that goes with a card's name, for when the driver cannot be asked.
Version capability_of(const std::string& card_name);

}  // namespace gyrus::setup
