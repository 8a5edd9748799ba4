#include <numeric>

#include "cli/standalone.h"
#include "common/plot.h"
#include "gyrus/stopwatch.h"
#include "io/path.h"
#include "tomo/bunch.h"
#include "tomo/machine_file.h"
#include "tomo/tracker.h"

namespace gyrus::tomo {
namespace {

Bunch starting_bunch(const Arguments& arguments, const Files& files, const Machine& machine) {
  if (const auto path = arguments.text("--bunch")) {
    for (const char* flag :
         {"--particles", "--seed", "--half-length", "--half-height", "--time-offset", "--energy-offset"}) {
      if (arguments.has(flag)) throw Error("{} shapes a bunch of longtrack's own, so it cannot go with --bunch", flag);
    }
    return files.decode(*path, [&](std::string_view text) { return decode_bunch(text, machine); });
  }
  const gyrus_tomo_machine image = machine.tables();
  const double rf_period = 1 / (machine.revolution_frequency() * image.h);
  const double usual_length = std::min(rf_period / 10, machine.bins() * image.dtbin / 4.0);
  const double half_length = arguments.number_in("--half-length", usual_length, 0, rf_period) / image.dtbin;
  const double most_energy = machine.kinetic_energy();
  return parabolic_bunch(
      {machine.synchronous_x(0) + arguments.number_in("--time-offset", 0, -rf_period, rf_period) / image.dtbin,
       image.yat0 + arguments.number_in("--energy-offset", 0, -most_energy, most_energy) / image.dEbin, half_length,
       arguments.number_in("--half-height", half_length * image.dEbin, 0, most_energy) / image.dEbin},
      arguments.integer_in("--particles", 500'000, 1, 100'000'000), arguments.integer("--seed").value_or(1));
}

/// Returns the histograms of all profiles, and leaves the bunch at the last.
std::vector<i32> track(const Context& context, const Machine& machine, Bunch& bunch) {
  const gyrus_tomo_machine tables = machine.tables();
  Tracker tracker(context.device(), tables, machine.bins());
  tracker.set_particles(bunch.size(), bunch.x.data(), bunch.y.data(), 0);
  std::vector<i32> counts = tracker.histogram();
  const Stopwatch watch;
  // A self-field follows from the profile before it, so then each has to come back first.
  const int stride = machine.has_self_field() ? 1 : machine.profiles() - 1;
  for (int profile = 0; profile < machine.profiles() - 1; profile += stride) {
    if (machine.has_self_field())
      tracker.set_self_field(profile,
                             machine.self_field(profile, &counts[profile * machine.bins()], bunch.size()).data());
    const auto reached = tracker.track(true, stride);
    counts.insert(counts.end(), reached.begin(), reached.end());
  }
  const double seconds = watch.seconds();
  const int turns = (machine.profiles() - 1) * tables.dturns;
  context.print("{} particles through {} turns in {:.4f} s ({}): {:.4g} G particle-turns/s", bunch.size(), turns,
                seconds, context.device().name(), 1e-9 * bunch.size() * turns / seconds);
  tracker.get_particles(bunch.size(), bunch.x.data(), bunch.y.data());
  return counts;
}

void describe(const Context& context, const Machine& machine) {
  const gyrus_tomo_machine image = machine.tables();
  const double frequency = machine.revolution_frequency();
  context.print("Kinetic energy {:.6g} MeV, revolution frequency {:.6g} kHz, synchronous phase {:.4f} rad",
                machine.kinetic_energy() / 1e6, frequency / 1e3, image.phi0[0]);
  context.print("Image: {} bins of {:g} ns, dEbin {:.5g} eV, xorigin {:.3f}", machine.bins(), image.dtbin * 1e9,
                image.dEbin, image.xorigin);
  if (const auto tracked = tracked_tune(context.device(), machine)) {
    context.print("Synchrotron frequency at the start, without self-fields: {:.6g} Hz tracked, {:.6g} Hz in theory",
                  *tracked * frequency, *machine.synchrotron_tune() * frequency);
  }
}

std::string profile_table(const Machine& machine, const std::vector<i32>& counts) {
  std::string text = "turn,time";
  for (int bin = 0; bin < machine.bins(); ++bin) text += format(",bin{}", bin);
  for (int profile = 0; profile < machine.profiles(); ++profile) {
    text += format("\n{},{:.7g}", profile * machine.tables().dturns, machine.seconds_at(profile));
    for (int bin = 0; bin < machine.bins(); ++bin) text += format(",{}", counts[profile * machine.bins() + bin]);
  }
  return text + "\n";
}

ports::Axis time_axis(const Machine& machine) { return {"Time, ns", 0, 1e9 * machine.bins() * machine.tables().dtbin}; }

Picture phase_space(const Machine& machine, const Bunch& bunch, int turn) {
  const gyrus_tomo_machine image = machine.tables();
  const double mev_per_pixel = image.dEbin / 1e6;
  std::vector<std::array<double, 2>> points;
  for (int particle = 0; particle < bunch.size(); ++particle)
    points.push_back({1e9 * bunch.x[particle] * image.dtbin, (bunch.y[particle] - image.yat0) * mev_per_pixel});
  const ports::Axis energy{"Energy, MeV", -image.yat0 * mev_per_pixel, image.yat0 * mev_per_pixel};
  return ports::draw_points({format("Turn {}", turn), time_axis(machine), energy}, points);
}

void run(const Arguments& arguments, const Context& context) {
  const Files& files = context.files;
  const std::string folder = arguments.required("--out");
  const Machine machine = files.decode(arguments.positional(0), [&](std::string_view text) {
    return Machine(decode_machine(text, arguments.all("--set")));
  });
  Bunch bunch = starting_bunch(arguments, files, machine);
  describe(context, machine);
  make_folders(folder);

  const Picture start = phase_space(machine, bunch, 0);
  const std::vector<i32> counts = track(context, machine, bunch);
  const int turns = (machine.profiles() - 1) * machine.tables().dturns;
  const int lost = bunch.size() - std::reduce(counts.end() - machine.bins(), counts.end());
  if (lost > 0) context.print("{} particles end outside the image", lost);
  files.write(folder + "/profiles.csv", profile_table(machine, counts));
  const ports::Plot waterfall{"Profiles", time_axis(machine), {"Turn", 0, static_cast<double>(turns)}};
  files.write(folder + "/profiles.png", encode_png(ports::draw_counts(waterfall, counts, machine.bins())));
  files.write(folder + "/phase_space.png", encode_png(ports::side_by_side(start, phase_space(machine, bunch, turns))));
  if (arguments.has("--keep-particles")) files.write(folder + "/particles.csv", encode_bunch(bunch, machine));
}

Command command() {
  return {.name = "longtrack",
          .about =
              "Tracks a bunch through a synchrotron's RF and self-fields, and writes its profiles.\n\n"
              "MACHINE is an input file of CERN's TOMO, or has lines of `name = value` with these names:\n" +
              describe_parameters(),
          .syntax = {.positionals = "MACHINE",
                     .options =
                         {
                             option("--out", "FOLDER", "For profiles.csv, profiles.png and phase_space.png"),
                             flag("--keep-particles", "Write particles.csv there too, in the form of --bunch"),
                             option("--set", "NAME=VALUE", "Replace one of the machine's parameters"),
                             option("--particles", "N", "In the bunch, whose profile is a parabola (500000)"),
                             option("--seed", "N", "Of their places (1)"),
                             option("--half-length", "SECONDS",
                                    "Of the bunch (a tenth of an RF period, or a quarter of the image)"),
                             option("--half-height", "EV", "Its energy spread (matched to the first RF system)"),
                             option("--time-offset", "SECONDS", "Of its centre from the synchronous particle (0)"),
                             option("--energy-offset", "EV", "The same in energy (0)"),
                             option("--bunch", "FILE", "Or a table of particles, with such offsets as time,energy"),
                         }},
          .run = run};
}

}  // namespace
}  // namespace gyrus::tomo

int main(int count, char** values) {
  return gyrus::run_standalone(gyrus::tomo::command(), gyrus::has_cuda_back_end(), {values + 1, values + count});
}
