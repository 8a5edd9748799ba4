#include "tomo/machine.h"

#include "base/error.h"
#include "tomo/tracker.h"

namespace gyrus::tomo {
namespace {

constexpr double light_speed = 299792458;
constexpr double elementary_charge = 1.602176634e-19;
constexpr double vacuum_impedance = 376.730313;

/// The synchronous particle at some time after the reference profile.
struct Orbit {
  double energy, beta, period, drift;

  Orbit(const MachineParameters& p, double time) {
    const double momentum = std::abs(p.charge) * (p.field + p.field_slope * time) * p.bending_radius * light_speed;
    if (!(momentum > 0)) throw Error("the field falls to 0 during the run; check b0 and bdot");
    energy = std::hypot(momentum, p.rest_energy);
    beta = momentum / energy;
    period = 2 * pi * p.radius / (beta * light_speed);
    const double slip = square(p.rest_energy / energy) - 1 / square(p.transition_gamma);
    drift = 2 * pi * p.harmonic * slip / (square(beta) * energy);
  }
};

std::vector<double> turn_times(const MachineParameters& p) {
  std::vector<double> times(static_cast<size_t>((p.profiles - 1) * p.turns_per_profile) + 1);
  const auto reference = static_cast<size_t>((p.reference_profile - 1) * p.turns_per_profile);
  for (size_t n = reference + 1; n < times.size(); ++n) times[n] = times[n - 1] + Orbit(p, times[n - 1]).period;
  for (size_t n = reference; n > 0; --n) times[n - 1] = times[n] - Orbit(p, times[n]).period;
  return times;
}

/// The root of `excess` nearest to `guess`, within half a period.
template <class Function>
std::optional<double> nearest_root(const Function& excess, double guess) {
  const double at_guess = excess(guess);
  if (std::abs(at_guess) < 1e-9) return guess;
  for (double reach = 1e-7; reach < pi; reach += std::min(reach, 0.01)) {
    for (double far : {guess - reach, guess + reach}) {
      if (excess(far) * at_guess > 0) continue;
      double near = guess;
      while (std::abs(far - near) > 1e-8) (excess((near + far) / 2) * at_guess > 0 ? near : far) = (near + far) / 2;
      return (near + far) / 2;
    }
  }
  return {};
}

/// The synchronous phase if there were only the first RF system: of the two with the right gain, the stable one.
double stable_phase_of_first_system(const MachineParameters& p, double time, double gain, double drift) {
  const double peak = p.charge * (p.first_volts + p.first_slope * time);
  const double phase = std::asin(std::clamp(gain / peak, -1.0, 1.0));
  return peak * drift > 0 ? phase : pi - phase;
}

}  // namespace

Machine::Machine(const MachineParameters& parameters) : parameters_(parameters) {
  const MachineParameters& p = parameters;
  const std::vector<double> times = turn_times(p);
  const Orbit start(p, times[0]);
  energy_ = start.energy;
  double previous_energy = 2 * start.energy - Orbit(p, times[1]).energy;
  double phase = stable_phase_of_first_system(p, times[0], start.energy - previous_energy, start.drift);
  const double first_slope = p.charge * (p.first_volts + p.first_slope * times[0]) * std::cos(phase);
  for (size_t turn = 0; turn < times.size(); ++turn) {
    const double time = times[turn];
    const Orbit orbit(p, time);
    if (!(orbit.drift * start.drift > 0))
      throw Error("the beam crosses transition at turn {}, which needs a jump of phase; track fewer turns", turn);
    const double gain = orbit.energy - std::exchange(previous_energy, orbit.energy);
    const auto excess = [&](double at) {
      return p.charge *
                 ((p.first_volts + p.first_slope * time) * std::sin(at) +
                  (p.second_volts + p.second_slope * time) * std::sin(p.harmonic_ratio * (at - p.second_phase))) -
             gain;
    };
    const auto root = nearest_root(excess, phase);
    if (!root) throw Error("at turn {} the RF cannot give the {:.4g} eV that bdot asks for; raise vrf1", turn, gain);
    phase = *root;
    drift_.push_back(static_cast<float>(orbit.drift));
    energy_gain_.push_back(static_cast<float>(gain));
    angular_frequency_.push_back(static_cast<float>(2 * pi / orbit.period));
    synchronous_phase_.push_back(static_cast<float>(phase));
    time_.push_back(static_cast<float>(time));
  }

  const double per_bin = p.harmonic * angular_frequency_[0] * p.bin_seconds;
  const double fastest = std::ranges::max(angular_frequency_);
  const double wrap = 2 * pi * std::ceil(p.bins * p.harmonic * fastest * p.bin_seconds / (2 * pi));
  const auto single = [](double value) { return static_cast<float>(value); };
  constants_ = {
      .profiles = static_cast<int>(p.profiles),
      .dturns = static_cast<int>(p.turns_per_profile),
      .wraplength = bins(),  // there is no self-field beyond the image
      // Small orbits in the first system's bucket are then circles of pixels.
      .dEbin = single(per_bin * std::sqrt(first_slope / start.drift)),
      .dtbin = single(p.bin_seconds),
      .h = single(p.harmonic),
      .hratio = single(p.harmonic_ratio),
      .phi12 = single(p.second_phase),
      .q = single(p.charge),
      .VRF1 = single(p.first_volts),
      .VRF1dot = single(p.first_slope),
      .VRF2 = single(p.second_volts),
      .VRF2dot = single(p.second_slope),
      .xorigin = single(synchronous_phase_[0] / per_bin - (p.synchronous_bin < 0 ? p.bins / 2 : p.synchronous_bin)),
      .yat0 = single(p.bins / 2),
      .phiwrap = single(wrap),
  };
}

gyrus_tomo_machine Machine::tables() const {
  gyrus_tomo_machine machine = constants_;
  machine.c1 = drift_.data();
  machine.c2 = energy_gain_.data();
  machine.omegarev0 = angular_frequency_.data();
  machine.phi0 = synchronous_phase_.data();
  machine.tatturn = time_.data();
  return machine;
}

double Machine::synchronous_x(int profile) const {
  const int turn = profile * constants_.dturns;
  return synchronous_phase_[turn] / (parameters_.harmonic * angular_frequency_[turn] * parameters_.bin_seconds) -
         constants_.xorigin;
}

double Machine::revolution_frequency() const { return angular_frequency_[0] / (2 * pi); }

std::optional<double> Machine::synchrotron_tune() const {
  const MachineParameters& p = parameters_;
  const double phase = synchronous_phase_[0];
  const double slope = (p.first_volts + p.first_slope * time_[0]) * std::cos(phase) +
                       (p.second_volts + p.second_slope * time_[0]) * p.harmonic_ratio *
                           std::cos(p.harmonic_ratio * (phase - p.second_phase));
  const double stiffness = drift_[0] * p.charge * slope;
  return stiffness > 0 ? std::optional(std::sqrt(stiffness) / (2 * pi)) : std::nullopt;
}

std::vector<float> Machine::self_field(int profile, const int* counts, int particles) const {
  const MachineParameters& p = parameters_;
  const Orbit orbit(p, time_[profile * constants_.dturns]);
  const double ohms = p.coupling * vacuum_impedance / 2 * (1 / orbit.beta - orbit.beta) - p.impedance;
  // The voltage follows the slope of the current. Each particle stands for many charges.
  const double amperes_per_count =
      std::copysign(p.bunch_charges, p.charge) * elementary_charge / particles / p.bin_seconds;
  const double volts_per_slope = ohms * amperes_per_count * orbit.period / (2 * pi) / p.bin_seconds;
  const auto count = [&](int bin) { return bin >= 0 && bin < bins() ? counts[bin] : 0; };
  std::vector<float> volts(bins());
  for (int bin = 0; bin < bins(); ++bin) {
    // The slope of the best line through seven bins, which tames the noise of counting.
    double slope = 0;
    for (int offset = -3; offset <= 3; ++offset) slope += offset * (count(bin + offset) / 28.0);
    volts[bin] = static_cast<float>(volts_per_slope * slope);
  }
  return volts;
}

}  // namespace gyrus::tomo
