// Particles in pixels of a machine's image, and as tables in seconds and eV from the synchronous particle.
#pragma once

#include <string>

#include "compute/device.h"
#include "tomo/machine.h"

namespace gyrus::tomo {

struct Bunch {
  std::vector<float> x, y;

  int size() const { return static_cast<int>(x.size()); }
};

/// An ellipse of pixels.
struct BunchShape {
  double x, y, half_length, half_height;
};

/// Fills the ellipse so that its profile is a parabola.
Bunch parabolic_bunch(const BunchShape& shape, int count, u64 seed);

/// Tables with the columns time and energy. A bunch is read for the first profile and written for the last.
Bunch decode_bunch(std::string_view text, const Machine& machine);
std::string encode_bunch(const Bunch& bunch, const Machine& machine);

/// The tune of a particle that is tracked close to the synchronous one, with the machine held at its first turn.
std::optional<double> tracked_tune(Device& device, const Machine& machine);

}  // namespace gyrus::tomo
