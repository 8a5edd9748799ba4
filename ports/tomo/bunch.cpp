#include "tomo/bunch.h"

#include "common/columns.h"
#include "compute/random.h"
#include "tomo/tracker.h"

namespace gyrus::tomo {

Bunch parabolic_bunch(const BunchShape& shape, int count, u64 seed) {
  Bunch bunch;
  for (u64 particle = 0; particle < static_cast<u64>(count); ++particle) {
    // The density falls as the root of 1 - radius².
    const double radius = std::sqrt(1 - std::pow(random_uniform(seed, 2 * particle), 2.0 / 3));
    const double angle = 2 * pi * random_uniform(seed, 2 * particle + 1);
    bunch.x.push_back(static_cast<float>(shape.x + shape.half_length * radius * std::cos(angle)));
    bunch.y.push_back(static_cast<float>(shape.y + shape.half_height * radius * std::sin(angle)));
  }
  return bunch;
}

Bunch decode_bunch(std::string_view text, const Machine& machine) {
  const TextTable table(text);
  const auto columns = ports::find_columns(table, {"time", "energy"});
  const gyrus_tomo_machine image = machine.tables();
  Bunch bunch;
  for (const TextLine& row : table.rows) {
    const double time = table.number(row, columns[0]);
    const double energy = table.number(row, columns[1]);
    if (std::abs(time) > 1 / machine.revolution_frequency() || std::abs(energy) > machine.kinetic_energy())
      throw Error("line {}: the particle is outside the machine; give seconds and eV from the synchronous one",
                  row.number);
    bunch.x.push_back(static_cast<float>(machine.synchronous_x(0) + time / image.dtbin));
    bunch.y.push_back(static_cast<float>(image.yat0 + energy / image.dEbin));
  }
  return bunch;
}

std::string encode_bunch(const Bunch& bunch, const Machine& machine) {
  const gyrus_tomo_machine image = machine.tables();
  const double centre = machine.synchronous_x(machine.profiles() - 1);
  std::string text = "time,energy\n";
  for (int particle = 0; particle < bunch.size(); ++particle) {
    text += format("{},{}\n", static_cast<float>((bunch.x[particle] - centre) * image.dtbin),
                   (bunch.y[particle] - image.yat0) * image.dEbin);
  }
  return text;
}

std::optional<double> tracked_tune(Device& device, const Machine& machine) {
  constexpr int samples_per_period = 32;
  constexpr int samples = 5 * samples_per_period;
  constexpr double amplitude = 0.005;  // radians; it lowers the tune by a sixteenth of its square
  const double expected = machine.synchrotron_tune().value_or(0);
  if (expected < 1e-5) return {};

  gyrus_tomo_machine held = machine.tables();
  held.profiles = samples + 1;
  held.dturns = static_cast<int>(std::ceil(1 / (expected * samples_per_period)));
  std::vector<std::vector<float>> tables;
  for (const float** table : {&held.c1, &held.c2, &held.omegarev0, &held.phi0, &held.tatturn})
    *table = tables.emplace_back(samples * held.dturns + 1, **table).data();
  // An image that starts just left of the particle, as pixels far from 0 would be too coarse for it.
  const float per_bin = held.h * held.omegarev0[0] * held.dtbin;
  held.xorigin = (held.phi0[0] - 0.1F) / per_bin;
  held.yat0 = 0;
  float x = static_cast<float>(0.1 + amplitude) / per_bin;
  float y = 0;
  Tracker tracker(device, held, 1);
  tracker.set_particles(1, &x, &y, 0);

  std::vector<double> rising_zeros;
  for (int sample = 0; sample < samples; ++sample) {
    const float before = y;
    tracker.track(true, 1, false);
    tracker.get_particles(1, &x, &y);
    if (before < 0 && y >= 0) rising_zeros.push_back(static_cast<double>(sample) + before / (before - y));
  }
  if (rising_zeros.size() < 2) return {};
  return static_cast<double>(rising_zeros.size() - 1) / ((rising_zeros.back() - rising_zeros.front()) * held.dturns);
}

}  // namespace gyrus::tomo
