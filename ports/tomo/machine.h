// From a synchrotron's parameters to the tables that tracking needs.
#pragma once

#include <optional>
#include <vector>

#include "tomo/gyrus_tomo.h"

namespace gyrus::tomo {

/// In volts, seconds, metres, teslas, ohms and eV. machine_file.cpp has the names that files use.
struct MachineParameters {
  double profiles = 0, turns_per_profile = 0, bins = 0, bin_seconds = 0;
  /// Where the synchronous particle starts; negative for the middle of the image.
  double synchronous_bin = -1;
  /// The profile, counted from 1, at which the field and the voltages have the values below.
  double reference_profile = 1;
  double first_volts = 0, first_slope = 0, second_volts = 0, second_slope = 0;
  double harmonic = 1, harmonic_ratio = 2, second_phase = 0;
  double field = 0, field_slope = 0;
  double radius = 0, bending_radius = 0, transition_gamma = 0;
  double rest_energy = 0, charge = 1;
  /// The geometric factor g of space charge, the wall's reactive Z/n, and the bunch's elementary charges.
  double coupling = 0, impedance = 0, bunch_charges = 0;
};

class Machine {
 public:
  /// Throws an Error if no bunch could be held: too little voltage, or a crossing of transition.
  explicit Machine(const MachineParameters& parameters);

  /// Points into this machine. It has no self-field.
  gyrus_tomo_machine tables() const;

  int profiles() const { return constants_.profiles; }
  int bins() const { return static_cast<int>(parameters_.bins); }
  double seconds_at(int profile) const { return time_[profile * constants_.dturns] - time_[0]; }
  double synchronous_x(int profile) const;

  // These are for the first turn.
  double kinetic_energy() const { return energy_ - parameters_.rest_energy; }
  double revolution_frequency() const;
  /// Oscillations in a turn at small amplitude, without self-fields. Nothing if the bucket's centre is not a minimum.
  std::optional<double> synchrotron_tune() const;

  bool has_self_field() const { return parameters_.coupling != 0 || parameters_.impedance != 0; }
  /// A row of volts for a bunch with this histogram, out of `particles` in all.
  std::vector<float> self_field(int profile, const int* counts, int particles) const;

 private:
  MachineParameters parameters_;
  gyrus_tomo_machine constants_{};
  std::vector<float> drift_, energy_gain_, angular_frequency_, synchronous_phase_, time_;
  double energy_ = 0;
};

}  // namespace gyrus::tomo
