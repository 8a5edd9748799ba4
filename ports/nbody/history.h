// A run's record: its energy and momentum now and then, and the settings that a restart takes up.
#pragma once

#include <string>

#include "nbody/gravity.h"

namespace gyrus::nbody {

struct Settings {
  double dt = 0;
  double softening = 0;
  Precision precision = Precision::twofold;
};

struct Moment {
  i64 step = 0;
  double time = 0;
  Settings settings;
  Invariants invariants;
};

/// The change in energy, as a share of the energy at the start.
double energy_drift(const Invariants& start, const Invariants& now);
/// The size of the change in momentum, as a share of the sum of m |v|.
double momentum_drift(const Invariants& start, const Invariants& now);

/// A table with a row for each moment, and its drifts since the first.
std::string encode_history(const std::vector<Moment>& history);
std::vector<Moment> decode_history(std::string_view text);

}  // namespace gyrus::nbody
