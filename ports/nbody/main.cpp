#include <unistd.h>

#include "cli/progress.h"
#include "cli/standalone.h"
#include "gyrus/stopwatch.h"
#include "io/path.h"
#include "nbody/body_file.h"
#include "nbody/output.h"
#include "nbody/plummer.h"

namespace gyrus::nbody {
namespace {

constexpr int most_steps = 2'000'000'000;
constexpr int most_moments = 10'000;

struct Start {
  /// For messages.
  std::string name;
  std::vector<Body> bodies;
  /// Empty unless this is a restart.
  std::vector<Moment> history;
};

Start read_start(const Arguments& arguments, const Files& files) {
  if (int{arguments.has("--in")} + int{arguments.has("--plummer")} + int{arguments.has("--restart")} != 1)
    throw Error("it needs one of --in, --plummer and --restart; see --help");
  if (const auto path = arguments.text("--in")) return {*path, files.decode(*path, decode_bodies)};
  if (const auto path = arguments.text("--restart")) {
    const Restart restart = find_restart(files, *path);
    return {restart.snapshot, files.decode(restart.snapshot, decode_bodies), restart.history};
  }
  const int count = arguments.integer_in("--plummer", 0, 1, most_bodies);
  return {"the Plummer sphere", plummer_sphere(count, arguments.integer("--seed").value_or(1))};
}

Settings read_settings(const Arguments& arguments, Settings settings, int steps) {
  settings.dt = arguments.number("--dt").value_or(settings.dt);
  if (steps > 0 && settings.dt == 0) throw Error("--dt is required, and cannot be 0");
  settings.softening = arguments.number("--softening").value_or(settings.softening);
  if (settings.softening < 0) throw Error("--softening must be 0 or more");
  if (const auto word = arguments.text("--precision")) {
    if (*word != "single" && *word != "double") throw Error("--precision is single or double, not '{}'", *word);
    settings.precision = *word == "single" ? Precision::single : Precision::twofold;
  }
  return settings;
}

/// Makes sure, before hours of work, that its results can be kept and will replace no other run's.
std::optional<SnapshotFolder> prepare_outputs(const Arguments& arguments, const Files& files, const Start& start) {
  std::optional<SnapshotFolder> snapshots;
  if (const auto folder = arguments.text("--snapshots")) {
    snapshots.emplace(files, *folder);
    const bool goes_on = !start.history.empty() && real_path(folder_of(start.name)) == real_path(*folder);
    if (!goes_on && files.exists(snapshots->history_path()))
      throw Error("{}: it holds another run; choose a new folder, or go on with --restart", *folder);
    make_folders(*folder);
  } else if (arguments.has("--pictures")) {
    throw Error("--pictures needs --snapshots; --picture FILE draws the end alone");
  }
  for (const char* flag : {"--out", "--drift", "--picture"}) {
    const auto path = arguments.text(flag);
    if (path && access(folder_of(*path).c_str(), W_OK) != 0) throw cannot_write(*path);
  }
  return snapshots;
}

Error explain_infinity(const Start& start, i64 step) {
  auto sorted = start.bodies;
  const auto place = [](const Body& body) { return std::tuple(body.position.x, body.position.y, body.position.z); };
  std::ranges::stable_sort(sorted, {}, place);
  if (const auto same = std::ranges::adjacent_find(sorted, {}, place); same != sorted.end()) {
    return Error("{}: lines {} and {} put two bodies in one place; move one, or give a larger --softening", start.name,
                 same[0].line, same[1].line);
  }
  return Error("{}: the energy is not finite at step {}, as when two bodies meet; give a larger --softening",
               start.name, step);
}

void print_summary(const Context& context, const std::vector<Moment>& history, size_t count, int steps,
                   double seconds) {
  const Invariants& first = history.front().invariants;
  const Moment& last = history.back();
  context.print("{} bodies at step {}, time {:g}", count, last.step, last.time);
  context.print("Energy {:.9g}, drift {:.2e}; momentum drift {:.2e}", last.invariants.energy(),
                energy_drift(first, last.invariants), momentum_drift(first, last.invariants));
  if (steps == 0) return;
  context.print("{} steps in {:.3f} s ({}): {:.4g} G interactions/s", steps, seconds, context.device().name(),
                square(static_cast<double>(count)) * steps / seconds / 1e9);
}

struct Result {
  std::vector<Body> bodies;
  std::vector<Moment> history;
};

Result simulate(const Arguments& arguments, const Context& context, const Start& start,
                const std::optional<SnapshotFolder>& snapshots) {
  std::vector<Moment> history = start.history;
  const Moment origin = history.empty() ? Moment{} : history.back();
  if (arguments.has("--dt")) arguments.required("--steps");
  const int steps = arguments.integer_in("--steps", 0, 0, most_steps);
  const Settings settings = read_settings(arguments, origin.settings, steps);
  const bool keeps_history = snapshots || arguments.has("--drift");
  const int every = arguments.integer_in("--every", std::max(keeps_history ? steps / 10 : steps, 1), 1, most_steps);
  if (steps / every > most_moments) throw Error("a run may be recorded {} times; give a larger --every", most_moments);
  const auto camera = arguments.has("--pictures") ? std::optional(Camera(start.bodies)) : std::nullopt;

  const auto simulation = make_simulation(context.device(), start.bodies, settings.softening, settings.precision);
  const auto record = [&](int done) {
    history.push_back({origin.step + done, origin.time + done * settings.dt, settings, simulation->invariants()});
    if (!std::isfinite(history.back().invariants.energy())) throw explain_infinity(start, history.back().step);
    if (snapshots) snapshots->add(simulation->bodies(), history, camera);
  };
  if (history.empty()) record(0);
  double seconds = 0;
  ProgressBar progress;
  for (int done = 0; done < steps;) {
    const Stopwatch watch;
    const int stop = done + std::min({every - done % every, steps - done, steps / 100 + 1});
    for (; done < stop; ++done) simulation->step(settings.dt);
    context.device().synchronize();
    seconds += watch.seconds();
    if (done % every == 0 || done == steps) record(done);
    progress.show(done, steps, "steps");
  }
  progress.clear();
  print_summary(context, history, start.bodies.size(), steps, seconds);
  return {steps == 0 ? start.bodies : simulation->bodies(), history};
}

void run(const Arguments& arguments, const Context& context) {
  const Start start = read_start(arguments, context.files);
  context.device();  // a twin without a GPU leaves nothing behind
  const auto snapshots = prepare_outputs(arguments, context.files, start);
  // Merely making a large sphere should not wait for its energy.
  const bool only_makes = arguments.has("--plummer") && !snapshots &&
                          std::ranges::none_of(std::array{"--steps", "--dt", "--drift"},
                                               [&](const char* flag) { return arguments.has(flag); });
  const auto [bodies, history] =
      only_makes ? Result{start.bodies, {Moment{}}} : simulate(arguments, context, start, snapshots);
  if (const auto path = arguments.text("--out"))
    context.files.write(*path, encode_bodies(bodies, history.back().settings.precision));
  if (const auto path = arguments.text("--drift")) context.files.write(*path, encode_history(history));
  if (const auto path = arguments.text("--picture"))
    context.files.write(*path, Camera(bodies).picture(bodies, history.back().time));
}

Command command() {
  return {.name = "nbody",
          .about =
              "Moves bodies under all-pairs softened gravity, by drift-kick-drift leapfrog.\n\n"
              "Tables have the columns m,x,y,z,vx,vy,vz, and G is 1. A body pulls with m r / (r^2 + E^2)^1.5.",
          .syntax = {.options =
                         {
                             option("--in", "FILE", "The bodies, up to 1,500,000"),
                             option("--plummer", "COUNT", "Or a Plummer sphere of mass 1 and energy -1/4"),
                             option("--seed", "N", "Of that sphere (1)"),
                             option("--restart", "SNAPSHOT",
                                    "Or go on from a snapshot, or a folder's last, with its settings"),
                             option("--steps", "N", "How many steps to take (0)"),
                             option("--dt", "T", "The length of a step; a negative one runs backwards"),
                             option("--softening", "E", "The softening length (0)"),
                             option("--precision", "single|double", "Of positions, velocities and forces (double)"),
                             option("--out", "FILE", "The bodies at the end"),
                             option("--picture", "FILE", "A PNG picture of them"),
                             option("--drift", "FILE", "A table of energy and momentum, and their drift"),
                             option("--snapshots", "FOLDER", "Tables of the bodies on the way, and drift.csv"),
                             flag("--pictures", "A picture beside each snapshot"),
                             option("--every", "N", "Steps between snapshots and rows of drift (a tenth of the run)"),
                         }},
          .run = run};
}

}  // namespace
}  // namespace gyrus::nbody

int main(int count, char** values) {
  return gyrus::run_standalone(gyrus::nbody::command(), gyrus::has_cuda_back_end(), {values + 1, values + count});
}
