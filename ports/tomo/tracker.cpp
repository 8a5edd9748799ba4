#include "tomo/tracker.h"

#include "base/error.h"
#include "compute/launch.h"
#include "compute/launch_ranges.h"
#include "compute/primitives.h"
#include "tomo/tracking_lanes.h"

namespace gyrus::tomo {
namespace {

void require_between(const char* name, i64 value, i64 low, i64 high) {
  if (value < low || value > high) throw Error("{} is {}, and must be from {} to {}", name, value, low, high);
}

/// Checks the machine's sizes and constants on the way.
Constants constants_of(const gyrus_tomo_machine& m) {
  require_between("the number of profiles (vselfDimRow + 1)", m.profiles, 2, most_turns);
  require_between("dturns", m.dturns, 1, most_turns / (m.profiles - 1));
  require_between("wraplength (vselfDimCol)", m.wraplength, 1, std::min(most_table_values / m.profiles, 1 << 24));
  if (!std::isnormal(m.dEbin) || !std::isnormal(m.phiwrap) || m.phiwrap < 0)
    throw Error("dEbin is {} and phiwrap {}; both must be finite and not 0, and phiwrap positive", m.dEbin, m.phiwrap);
  if (!std::isfinite(m.xorigin + m.yat0 + m.hratio + m.phi12 + m.q))
    throw Error("one of xorigin, yat0, hratio, phi12 and q is not a finite number");
  return {
      m.dEbin, m.xorigin, m.yat0, m.hratio, m.phi12, m.q, m.phiwrap, 1 / m.phiwrap, static_cast<float>(m.wraplength)};
}

std::vector<Turn> turn_table(const gyrus_tomo_machine& m, int first, int last) {
  std::vector<Turn> turns;
  for (int n = first; n <= last; ++n) {
    const float per_bin = m.h * m.omegarev0[n] * m.dtbin;
    if (!std::isnormal(per_bin) || per_bin < 0)
      throw Error("h * omegarev0 * dtbin is {} at turn {}, and must be positive", per_bin, n);
    turns.push_back({m.c1[n], m.c2[n], m.phi0[n], per_bin, 1 / per_bin, m.xorigin * per_bin,
                     m.VRF1 + m.VRF1dot * m.tatturn[n], m.VRF2 + m.VRF2dot * m.tatturn[n]});
  }
  return turns;
}

/// Rows of vself, each in one piece and followed by a zero.
std::vector<float> self_field_rows(const gyrus_tomo_machine& m, int first, int count) {
  std::vector<float> rows(static_cast<size_t>(count) * (m.wraplength + 1));
  for (int bin = 0; m.vself != nullptr && bin < m.wraplength; ++bin) {
    for (int row = 0; row < count; ++row)
      rows[row * (m.wraplength + 1) + bin] = m.vself[bin * (m.profiles - 1) + first + row];
  }
  return rows;
}

/// `members` are those of TrackLegs.
template <class... Members>
void launch_tracking(Device& device, bool forward, int count, const Members&... members) {
  if (forward) {
    launch_ranges<track_in_lanes<true>>(device, count, TrackLegs<true>{members...});
  } else {
    launch_ranges<track_in_lanes<false>>(device, count, TrackLegs<false>{members...});
  }
}

/// One of the caller's arrays, as a kernel sees it. The CPU works in the array itself.
class SharedArray {
 public:
  enum class Use : u8 { output, input_and_output };

  SharedArray(Device& device, float* values, int count, Use use) : host_(values, count) {
    if (!device.is_gpu()) return;
    copy_ = {device, count};
    if (use == Use::input_and_output) copy_.upload(host_);
  }

  View<float> view() { return copy_.empty() ? View<float>(host_.data(), std::ssize(host_)) : copy_.view(); }
  void bring_back() const {
    if (!copy_.empty()) copy_.download_to(host_);
  }

 private:
  std::span<float> host_;
  Buffer<float> copy_;
};

}  // namespace

void track_arrays(Device& device, const gyrus_tomo_machine& machine, bool forward, int turn, int turns,
                  const ParticleArrays& particles) {
  const Constants constants = constants_of(machine);
  const int last_turn = (machine.profiles - 1) * machine.dturns;
  require_between("sizeofarrays", particles.count, 0, most_particles);
  require_between("turnnow", turn, 0, last_turn);
  if (turns < 0 || turns > (forward ? last_turn - turn : turn)) {
    throw Error("nrep is {}, but from turnnow {} the tables reach only turns 0 to {}", turns, turn, last_turn);
  }
  const int first_turn = forward ? turn : turn - turns;
  const Buffer<Turn> table(device, turn_table(machine, first_turn, first_turn + turns));
  // The Fortran reads row -1 when it goes back from inside the first interval, which row 0 covers.
  const int row = std::clamp(turn / machine.dturns - (forward ? 0 : 1), 0, machine.profiles - 2);
  const Buffer<float> self_field(device, self_field_rows(machine, row, 1));

  using enum SharedArray::Use;
  const int count = particles.count;
  SharedArray x(device, particles.x, count, input_and_output);
  SharedArray y(device, particles.y, count, input_and_output);
  SharedArray phase(device, particles.phase, count, output);
  SharedArray energy(device, particles.energy, count, output);
  SharedArray self_volts(device, particles.self_volts, turns > 0 ? count : 0, output);
  launch_tracking(device, forward, count, constants, table.view().data() + (turn - first_turn),
                  self_field.view().data(), 1, turns, x.view(), y.view(), phase.view(), energy.view(),
                  self_volts.view(), View<i32>(), 0);
  for (const SharedArray* array : {&x, &y, &phase, &energy, &self_volts}) array->bring_back();
}

Tracker::Tracker(Device& device, const gyrus_tomo_machine& machine, int bins)
    : device_(device),
      profiles_(machine.profiles),
      turns_per_profile_(machine.dturns),
      bins_(bins),
      constants_(constants_of(machine)),
      row_length_(machine.wraplength + 1) {
  require_between("bins", bins, 1, std::min(most_bins, most_table_values / profiles_));
  turns_ = {device, turn_table(machine, 0, (profiles_ - 1) * turns_per_profile_)};
  self_field_ = {device, self_field_rows(machine, 0, profiles_ - 1)};
  counts_ = filled<i32>(device, (profiles_ - 1) * bins_);
}

void Tracker::set_particles(int count, const float* x, const float* y, int profile) {
  require_between("the number of particles", count, 0, most_particles);
  require_between("the profile", profile, 0, profiles_ - 1);
  Buffer<float> new_x(device_, std::span(x, count));
  y_ = {device_, std::span(y, count)};
  x_ = std::move(new_x);
  profile_ = profile;
}

void Tracker::get_particles(int count, float* x, float* y) const {
  if (count != x_.size()) throw Error("there are {} particles, not {}", x_.size(), count);
  x_.download_to(std::span(x, count));
  y_.download_to(std::span(y, count));
}

void Tracker::set_self_field(int row, const float* volts) {
  require_between("the row", row, 0, profiles_ - 2);
  self_field_.upload(std::span(volts, row_length_ - 1), row * row_length_);
}

std::vector<i32> Tracker::take_counts(int values) {
  std::vector<i32> counts(values);
  launch(device_, values, HandOverCounts{counts_.view().part(0, values), counts.data()});
  return counts;
}

std::vector<i32> Tracker::histogram() {
  launch(device_, x_.size(), CountParticles{x_, counts_.view().part(0, bins_)});
  return take_counts(bins_);
}

std::vector<i32> Tracker::track(bool forward, int profiles, bool wants_histograms) {
  require_between("the number of profiles to move", profiles, 0, forward ? profiles_ - 1 - profile_ : profile_);
  if (profiles == 0) return {};
  const int values = wants_histograms ? profiles * bins_ : 0;
  const View<float> unwanted;
  launch_tracking(device_, forward, x_.size(), constants_, turns_.view().data() + profile_ * turns_per_profile_,
                  self_field_.view().data() + (forward ? profile_ : profile_ - 1) * row_length_, profiles,
                  turns_per_profile_, x_.view(), y_.view(), unwanted, unwanted, unwanted,
                  counts_.view().part(0, values), bins_);
  profile_ += forward ? profiles : -profiles;
  return take_counts(values);
}

}  // namespace gyrus::tomo
