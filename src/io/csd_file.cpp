#include "io/csd_file.h"

#include <map>

#include "io/text_table.h"

namespace gyrus {
namespace {

constexpr std::array measure_names{"size", "mass", "tfce"};
constexpr std::array counting_names{"mid-point", "with-observed", "exhaustive"};

class Header {
 public:
  void add(TextLine line) { lines_.emplace(line.words[1], std::move(line)); }
  bool has(const std::string& key) const { return lines_.contains(key); }

  const TextLine& line(const std::string& key) const {
    if (!has(key)) throw Error("its header lacks {}; run the simulation again", key);
    return lines_.at(key);
  }
  const std::string& word(const std::string& key) const { return line(key).words[2]; }
  double number(const std::string& key) const { return line(key).real(2); }
  double number(const std::string& key, double fallback) const { return has(key) ? number(key) : fallback; }

  template <class Choice>
  Choice choice(const std::string& key, const std::array<const char*, 3>& names) const {
    const auto found = has(key) ? std::ranges::find(names, word(key)) : names.begin();
    if (found == names.end()) throw Error("line {}: '{:.40}' is not known as a {}", line(key).number, word(key), key);
    return static_cast<Choice>(found - names.begin());
  }

 private:
  std::map<std::string, TextLine> lines_;
};

void read_header(const Header& header, NullDistribution& null) {
  null.type = header.word("simtype").substr(0, header.word("simtype").find('+'));
  if (const auto& anatomy = header.line("anattype").words; anatomy[2] == "surface" && anatomy.size() >= 5) {
    null.subject = join({anatomy.begin() + 3, anatomy.end() - 1}, " ");
    null.hemisphere = anatomy.back();
  } else if (anatomy[2] != "volume") {
    throw Error("line {}: anattype must be volume, or surface with a subject and a hemisphere",
                header.line("anattype").number);
  }
  if (header.has("contrast")) null.contrast = header.word("contrast");
  null.seed = static_cast<i64>(std::clamp(header.number("seed", 0), -9e15, 9e15));
  null.threshold = header.number("thresh");
  const double sign = header.number("threshsign");
  null.rule = {sign > 0.5 ? Tail::positive : (sign < -0.5 ? Tail::negative : Tail::both), 0,
               header.choice<ClusterMeasure>("clustermeasure", measure_names)};
  if (null.rule.measure == ClusterMeasure::tfce) {
    const TextLine& line = header.line("tfce");
    std::tie(null.rule.step, null.rule.extent_power, null.rule.height_power) =
        std::tuple(line.real(2), line.real(3), line.real(4));
    if (!(null.rule.step > 0)) throw Error("line {}: the step must be positive", line.number);
  }
  null.search_size = header.number("searchspace", 0);
  null.null_fwhm = header.number("nullfwhm", 0);
  null.variance_fwhm = header.number("varfwhm", 0);
  null.statistic = {static_cast<int>(std::clamp(header.number("num_dof", 1), 1.0, 1e6)), header.number("den_dof", 0)};
  null.counting = header.choice<Counting>("counting", counting_names);
  if (header.has("allowdiag"))
    null.touching = header.number("allowdiag") != 0 ? Touching::by_corners : Touching::by_faces;
}

struct Bins {
  double low, width;
  std::vector<double> shares;
};

Bins bins_of(const NullDistribution& null, double Repetition::* value) {
  const auto [least, most] = std::ranges::minmax(null.repetitions, {}, value);
  const auto count = static_cast<size_t>(std::sqrt(null.repetitions.size()));
  Bins bins{least.*value, (most.*value - least.*value) / std::max(static_cast<double>(count) - 1, 1.0),
            std::vector<double>(count)};
  for (const Repetition& repetition : null.repetitions) {
    const auto bin = static_cast<size_t>(bins.width > 0 ? std::lround((repetition.*value - bins.low) / bins.width) : 0);
    bins.shares[std::min(bin, count - 1)] += 1 / static_cast<double>(null.repetitions.size());
  }
  return bins;
}

}  // namespace

std::string name_of(Tail tail) { return tail == Tail::both ? "abs" : (tail == Tail::positive ? "pos" : "neg"); }

Tail tail_named(const std::string& word) {
  for (const Tail tail : {Tail::both, Tail::positive, Tail::negative}) {
    if (lower_case(word) == name_of(tail) || parse_integer(word) == static_cast<int>(tail)) return tail;
  }
  throw Error("'{}' is not a sign; give abs, pos or neg", word);
}

NullDistribution decode_csd(std::string_view text) {
  if (text.size() > most_table_bytes) throw Error("it is past the {} MiB that it may have", most_table_bytes >> 20U);
  NullDistribution null;
  Header header;
  for (TextLine& line : text_lines(text, '\0')) {
    if (!line.words[0].starts_with('#')) {
      if (!header.has("simtype")) break;
      null.repetitions.push_back(
          {line.integer(1), line.real(2), line.real(3), line.words.size() > 4 ? line.real(4) : 0});
    } else if (line.words.size() > 2) {
      header.add(std::move(line));
    }
  }
  if (!header.has("simtype")) throw Error("not a CSD file");
  read_header(header, null);
  const double promised = header.number(header.has("nrepetitions") ? "nrepetitions" : "nreps");
  if (null.repetitions.empty() || promised != static_cast<double>(null.repetitions.size()))
    throw Error("it promises {} repetitions but holds {}; run the simulation again", promised, null.repetitions.size());
  return null;
}

std::string encode_csd(const NullDistribution& null) {
  const ClusterRule& rule = null.rule;
  const std::string measure = measure_names.at(static_cast<size_t>(rule.measure));
  const i64 count = std::ssize(null.repetitions);
  // The type keeps FreeSurfer's tools from merging other measures with sizes, and shows in their summaries.
  std::string text = format("# ClusterSimulationData 2\n# simtype {}{}\n", null.type,
                            rule.measure == ClusterMeasure::size ? "" : "+" + measure);
  text += null.subject.empty() ? "# anattype volume\n"
                               : format("# anattype surface {} {}\n", null.subject, null.hemisphere);
  text += format(
      "# FixGroupSubjectArea 1\n# merged 0\n# contrast {}\n# seed {}\n# thresh {:.6f}\n# threshsign {:.6f}\n"
      "# searchspace {:.6f}\n# nullfwhm {:.6f}\n# varfwhm {:.6f}\n# nrepetitions {}\n# nreps {}\n# FixVertexAreaFlag "
      "1\n"
      "# num_dof {}\n# den_dof {}\n# clustermeasure {}\n# counting {}\n",
      join(split(null.contrast), "_"), null.seed, null.threshold, static_cast<double>(rule.tail), null.search_size,
      null.null_fwhm, null.variance_fwhm, count, null.subject.empty() ? count : -1, null.statistic.rows,
      null.statistic.dof, measure, counting_names.at(static_cast<size_t>(null.counting)));
  if (rule.measure == ClusterMeasure::tfce)
    text += format("# tfce {} {} {}\n", rule.step, rule.extent_power, rule.height_power);
  if (null.touching) text += format("# allowdiag {:d}\n", null.touching == Touching::by_corners);
  text += "# LoopNo nClusters MaxClustSize MaxSig MaxStat\n";
  for (int index = 0; const auto& [clusters, largest, sig, statistic] : null.repetitions)
    text += format("{:7} {:7} {:.8g} {:.7g} {:.7g}\n", index++, clusters, largest, sig, statistic);
  return text;
}

std::string encode_null_histograms(const NullDistribution& null) {
  std::string text = format("# CSD PDF/CDF\n# simtype {}\n# nrepetitions {}\n", null.type, null.repetitions.size());
  text += "# BinNo MaxClustBin MaxClustPDF MaxClustCDF GRFCDF MaxSigBin MaxSigPDF MaxSigCDF\n";
  const std::array both{bins_of(null, &Repetition::largest), bins_of(null, &Repetition::extreme_sig)};
  std::array tails{1.0, 1.0};
  for (size_t bin = 0; bin < both[0].shares.size(); ++bin) {
    const auto columns = [&](size_t which) {
      const Bins& bins = both.at(which);
      const double tail = std::exchange(tails.at(which), std::max(tails.at(which) - bins.shares[bin], 0.0));
      return format("{:f} {:f} {:f}", bins.low + bins.width * static_cast<double>(bin), bins.shares[bin], tail);
    };
    text += format("{:3} {} nan {}\n", bin, columns(0), columns(1));
  }
  return text;
}

}  // namespace gyrus
