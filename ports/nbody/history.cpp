#include "nbody/history.h"

#include "common/columns.h"

namespace gyrus::nbody {
namespace {

constexpr const char* stored_columns = "step,time,dt,softening,bits,kinetic,potential,px,py,pz,momentum_scale";

double share(double change, double scale) { return scale > 0 ? change / scale : change; }

}  // namespace

double energy_drift(const Invariants& start, const Invariants& now) {
  return share(now.energy() - start.energy(), std::abs(start.energy()));
}

double momentum_drift(const Invariants& start, const Invariants& now) {
  return share(length(now.momentum - start.momentum), std::max(start.momentum_scale, now.momentum_scale));
}

std::string encode_history(const std::vector<Moment>& history) {
  std::string text = format("{},energy,energy_drift,momentum_drift\n", stored_columns);
  for (const auto& [step, time, settings, now] : history) {
    const Invariants& start = history.front().invariants;
    text +=
        format("{},{},{},{},{},{},{},{},{},{},{},{},{:.3e},{:.3e}\n", step, time, settings.dt, settings.softening,
               static_cast<int>(settings.precision), now.kinetic, now.potential, now.momentum.x, now.momentum.y,
               now.momentum.z, now.momentum_scale, now.energy(), energy_drift(start, now), momentum_drift(start, now));
  }
  return text;
}

std::vector<Moment> decode_history(std::string_view text) {
  const TextTable table(text);
  const auto columns = ports::find_columns(table, split(stored_columns, ","));
  std::vector<Moment> history;
  for (const TextLine& row : table.rows) {
    const auto cell = [&](int column) { return table.number(row, columns[column]); };
    if (cell(0) < 0 || cell(0) > 1e15 || cell(3) < 0 || (cell(4) != 32 && cell(4) != 64))
      throw Error("line {}: the step and the softening must be 0 or more, and bits 32 or 64", row.number);
    history.push_back({static_cast<i64>(cell(0)),
                       cell(1),
                       {cell(2), cell(3), cell(4) == 32 ? Precision::single : Precision::twofold},
                       {cell(5), cell(6), {cell(7), cell(8), cell(9)}, cell(10)}});
  }
  return history;
}

}  // namespace gyrus::nbody
