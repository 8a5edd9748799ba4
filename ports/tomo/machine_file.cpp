#include "tomo/machine_file.h"

#include <map>

#include "io/text_table.h"
#include "tomo/tracker.h"

namespace gyrus::tomo {
namespace {

using P = MachineParameters;
constexpr double huge = 1e15;
constexpr double most_machine_turns = 1e6;

struct Parameter {
  enum class Need : u8 { optional, required };

  const char* name;
  double P::* member;
  Need need;
  double low, high;
  const char* meaning;
  bool is_whole = false;
};

using enum Parameter::Need;
constexpr std::array parameters{
    Parameter{"profiles", &P::profiles, required, 2, 1e4, "Profiles, the start included", true},
    Parameter{"dturns", &P::turns_per_profile, required, 1, most_machine_turns, "Turns between them", true},
    Parameter{"bins", &P::bins, required, 1, most_bins, "Bins of a profile", true},
    Parameter{"dtbin", &P::bin_seconds, required, 1e-15, 1, "Width of a bin, s"},
    Parameter{"synchronous_bin", &P::synchronous_bin, optional, -huge, most_bins,
              "Where the bucket's centre is (the middle)"},
    Parameter{"reference_profile", &P::reference_profile, optional, 1, 1e4, "When b0, vrf1 and vrf2 hold (1)", true},
    Parameter{"vrf1", &P::first_volts, required, 1e-3, huge, "Peak voltage of the first RF system, V"},
    Parameter{"vrf1dot", &P::first_slope, optional, -huge, huge, "Its slope, V/s (0)"},
    Parameter{"vrf2", &P::second_volts, optional, -huge, huge, "Peak voltage of the second, V (0)"},
    Parameter{"vrf2dot", &P::second_slope, optional, -huge, huge, "Its slope, V/s (0)"},
    Parameter{"h", &P::harmonic, optional, 1, 1e6, "Harmonic number of the first (1)"},
    Parameter{"hratio", &P::harmonic_ratio, optional, 0, 1e3, "Ratio of the two harmonics (2)"},
    Parameter{"phi12", &P::second_phase, optional, -1e3, 1e3, "Phase of the second, in radians of the first (0)"},
    Parameter{"b0", &P::field, required, 1e-9, 1e3, "Dipole field, T"},
    Parameter{"bdot", &P::field_slope, optional, -huge, huge, "Its slope, T/s (0)"},
    Parameter{"radius", &P::radius, required, 1e-3, 1e6, "Mean radius, m"},
    Parameter{"bending_radius", &P::bending_radius, required, 1e-3, 1e6, "Bending radius, m"},
    Parameter{"gamma_transition", &P::transition_gamma, required, 1e-3, huge, "Gamma at transition"},
    Parameter{"rest_mass", &P::rest_energy, required, 1e5, huge, "Rest mass, eV"},
    Parameter{"q", &P::charge, optional, -200, 200, "Charge state (1)"},
    Parameter{"coupling", &P::coupling, optional, 0, 1e3, "Geometric factor of space charge (0)"},
    Parameter{"impedance", &P::impedance, optional, -huge, huge,
              "Reactive Z/n of the wall, ohms; inductive is positive (0)"},
    Parameter{"bunch_charges", &P::bunch_charges, optional, 1, 1e20, "Elementary charges in the bunch, for those two"},
};

struct Given {
  double value;
  /// For messages: "line 3" or "--set".
  std::string place;
};
using Values = std::map<std::string, Given>;

/// `row` holds a name and its value.
void add_pair(Values& values, const TextRows& rows, const TextLine& row, const std::string& place) {
  const std::string name = lower_case(row.words[0]);
  if (std::ranges::find(parameters, name, &Parameter::name) == parameters.end())
    throw Error("{}: there is no parameter '{:.40}'; --help lists them", place, row.words[0]);
  if (row.words.size() != 2) throw Error("{}: {} needs one number and no unit; start a comment with #", place, name);
  if (values.contains(name)) throw Error("{}: {} is given twice; keep one", place, name);
  values[name] = {rows.number(row, 1, name), place};
}

/// Lines of a name, then `=`, `:`, `;`, a comma or blanks, then a number.
TextRows pairs_in(std::string_view text) {
  std::string plain;
  int number = 1;
  for (const TextLine& line : text_lines(text)) {
    plain.append(line.number - std::exchange(number, line.number), '\n');
    std::string words = replace_all(join(line.words, " "), "\"", "");
    const size_t name_end = std::min(words.find_first_of("=:;, "), words.size());
    const size_t value_start = std::min(words.find_first_not_of("=:;, ", name_end), words.size());
    words.replace(name_end, value_start - name_end, " ");
    plain += words.substr(0, words.find_last_not_of(";, ") + 1);
  }
  return TextRows(plain, ' ');
}

Values named_values(std::string_view text) {
  const TextRows pairs = pairs_in(text);
  Values values;
  for (const TextLine& row : pairs.rows) {
    const bool is_title = values.empty() &&
                          (row.words.size() != 2 || !parse_number(replace_all(row.words[1], ",", "."))) &&
                          std::ranges::find(parameters, lower_case(row.words[0]), &Parameter::name) == parameters.end();
    if (!is_title) add_pair(values, pairs, row, format("line {}", row.number));
  }
  return values;
}

/// The numbers of TOMO's header, in order. A dash is one that only its reconstruction uses.
constexpr const char* tomo_order =
    "frames skipped_frames frame_bins frame_seconds dturns bins_before bins_after - - rebin synchronous_frame_bin - - "
    "- - "
    "- - - - reference_profile vrf1 vrf1dot vrf2 vrf2dot h hratio phi12 b0 bdot radius bending_radius gamma_transition "
    "rest_mass q self_fields coupling impedance";

bool opens_tomo_numbers(const TextLine& line) {
  return line.words[0][0] == '!' && lower_case(join(line.words, " ")).find("frames in input data") != std::string::npos;
}

Values tomo_values(std::span<const TextLine> lines) {
  const auto names = split(tomo_order);
  Values values;
  size_t next = 0;
  for (TextLine line : lines) {
    if (line.words[0][0] == '!' || next == names.size()) continue;
    line.words[0] = replace_all(lower_case(line.words[0]), "d", "e");  // Fortran's 1.5D-9
    values[names[next++]] = {line.real(0), format("line {}", line.number)};
  }
  if (next < names.size()) throw Error("it ends at line {}, inside TOMO's header of 98 lines", lines.back().number);
  const auto at = [&](const char* name) { return values.at(name).value; };
  const auto derive = [&](const char* name, const char* from, double value) {
    values[name] = {value, values.at(from).place};
  };
  derive("profiles", "frames", at("frames") - at("skipped_frames"));
  derive("dtbin", "frame_seconds", at("frame_seconds") * at("rebin"));
  derive("bins", "frame_bins", std::ceil((at("frame_bins") - at("bins_before") - at("bins_after")) / at("rebin")));
  derive("synchronous_bin", "synchronous_frame_bin", at("synchronous_frame_bin") / at("rebin"));
  if (at("self_fields") != 1)
    std::erase_if(values, [](const auto& v) { return v.first == "coupling" || v.first == "impedance"; });
  return values;
}

Values values_in(std::string_view text) {
  // Measured data follow TOMO's header, and are not needed.
  constexpr size_t most_bytes = 1 << 16;
  const auto lines = text_lines(text.substr(0, most_bytes));
  const auto numbers = std::ranges::find_if(lines, opens_tomo_numbers);
  if (numbers != lines.end()) return tomo_values({numbers, lines.end()});
  if (text.size() > most_bytes) throw Error("it is past the 64 KiB that a list of parameters may have");
  return named_values(text);
}

void check_together(const MachineParameters& p) {
  if (p.charge == 0) throw Error("q is 0, so the RF cannot act; give the charge state");
  if (p.reference_profile > p.profiles)
    throw Error("reference_profile is past the last of the {} profiles", p.profiles);
  if (p.synchronous_bin > p.bins) throw Error("synchronous_bin is past the last of the {} bins", p.bins);
  if ((p.profiles - 1) * p.turns_per_profile > most_machine_turns)
    throw Error("profiles and dturns make more than {} turns; track fewer", most_machine_turns);
  if ((p.coupling != 0 || p.impedance != 0) && p.bunch_charges == 0)
    throw Error("self-fields need the bunch's charge; add --set bunch_charges=NUMBER");
}

}  // namespace

MachineParameters decode_machine(std::string_view text, const std::vector<std::string>& overrides) {
  Values values;
  for (const std::string& setting : overrides) {
    const TextRows pairs = pairs_in(setting);
    for (const TextLine& row : pairs.rows) about("--set", [&] { add_pair(values, pairs, row, setting); });
  }
  values.merge(values_in(text));
  MachineParameters result;
  for (const Parameter& parameter : parameters) {
    const auto found = values.find(parameter.name);
    if (found == values.end()) {
      if (parameter.need == required) throw Error("it lacks a line '{} = ...' ({})", parameter.name, parameter.meaning);
      continue;
    }
    const auto& [value, place] = found->second;
    if (!(value >= parameter.low && value <= parameter.high) || (parameter.is_whole && value != std::floor(value))) {
      throw Error("{}: {} is {}, and must be {}from {:g} to {:g} ({})", place, parameter.name, value,
                  parameter.is_whole ? "a whole number " : "", parameter.low, parameter.high, parameter.meaning);
    }
    result.*parameter.member = value;
  }
  check_together(result);
  return result;
}

std::string describe_parameters() {
  std::string text;
  for (const Parameter& parameter : parameters) text += format("\n  {:<26}{}", parameter.name, parameter.meaning);
  return text;
}

}  // namespace gyrus::tomo
