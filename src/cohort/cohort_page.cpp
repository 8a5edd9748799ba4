#include <map>

#include "cohort/cohort.h"
#include "report/html.h"

namespace gyrus {
namespace {

/// One figure, for the members that have it.
struct Measure {
  std::vector<std::pair<size_t, double>> values;
  /// Differences below this never stand out, however alike the others are.
  double least_spread = 0;
};

using Measures = std::map<std::string, Measure>;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Measures measures_of(const std::vector<Member>& members) {
  constexpr double least_spread_ml = 0.3;
  constexpr double least_spread_mm = 0.1;
  Measures measures;
  for (size_t index = 0; index < members.size(); ++index) {
    const auto add = [&](const std::string& name, double value, double least_spread) {
      measures[name].values.emplace_back(index, value);
      measures[name].least_spread = least_spread;
    };
    const SubjectFigures& figures = members[index].figures;
    for (const auto* list : {&figures.totals, &figures.structures}) {
      for (const auto& volume : *list) add(volume.name + ", ml", volume.mm3 / 1000, least_spread_ml);
    }
    for (const auto& region : figures.regions)
      add(format("{} {}, mm", region.hemisphere, region.name), region.thickness_mm, least_spread_mm);
  }
  return measures;
}

struct Oddity {
  double deviations;
  std::string measure;
};

/// For each member, the measures from the most unusual, in robust standard deviations from the median.
std::vector<std::vector<Oddity>> oddities_of(const Measures& measures, size_t member_count) {
  constexpr double deviation_per_median_distance = 1.4826;
  constexpr double least_relative_spread = 0.05;
  std::vector<std::vector<Oddity>> oddities(member_count);
  for (const auto& [name, measure] : measures) {
    std::vector<double> values;
    for (const auto& [member, value] : measure.values) values.push_back(value);
    const double middle = median_of(values);
    for (double& value : values) value = std::abs(value - middle);
    const double spread = std::max({deviation_per_median_distance * median_of(values),
                                    least_relative_spread * std::abs(middle), measure.least_spread});
    for (const auto& [member, value] : measure.values) oddities[member].push_back({(value - middle) / spread, name});
  }
  for (auto& list : oddities)
    std::ranges::stable_sort(list, std::greater{}, [](const Oddity& o) { return std::abs(o.deviations); });
  return oddities;
}

std::string page_of(const Session& session) { return format("../{}/{}", session.subject(), report_name); }

std::string ranking_table(const std::vector<Member>& members, const Measures& measures) {
  struct Row {
    std::pair<size_t, double> rank;
    std::vector<std::string> cells;
  };
  const auto oddities = oddities_of(measures, members.size());
  std::vector<Row> rows;
  for (size_t index = 0; index < members.size(); ++index) {
    const auto& [session, figures] = members[index];
    std::vector<std::string> failed, unusual;
    for (const auto& check : figures.checks) {
      if (!check.passed) failed.push_back(check.name);
    }
    for (const auto& [deviations, measure] : oddities[index]) {
      if (unusual.size() < 3 && std::abs(deviations) >= 2)
        unusual.push_back(format("{} {:+.1f}", measure.substr(0, measure.rfind(',')), deviations));
    }
    const double score = std::abs(oddities[index].front().deviations);
    rows.push_back(
        {{failed.size(), score},
         {html_link(page_of(session), session.subject()), format("{:.1f}", score),
          format("<span class=\"bad\">{}</span>", escaped(join(failed, ", "))), escaped(join(unusual, "; "))}});
  }
  std::ranges::stable_sort(rows, std::greater{}, &Row::rank);
  std::vector<std::vector<std::string>> cells;
  for (Row& row : rows) cells.push_back(std::move(row.cells));
  return html_table({"Subject", "Stands out by", "Failed checks", "Most unusual"}, cells);
}

std::string dot_plot(const std::string& name, const Measure& measure, const std::vector<Member>& members) {
  const auto [least, most] = std::ranges::minmax(measure.values, {}, &std::pair<size_t, double>::second);
  std::string dots;
  for (const auto& [member, value] : measure.values) {
    const double share = most.second > least.second ? (value - least.second) / (most.second - least.second) : 0.5;
    const Session& session = members[member].session;
    dots += format("<a href=\"{}\"><circle cx=\"{:.1f}\" cy=\"{}\" r=\"4\"><title>{}: {:.4g}</title></circle></a>",
                   link_address(page_of(session)), 10 + 280 * share, 8 + member * 7 % 25, escaped(session.subject()),
                   value);
  }
  return format(
      "<div class=\"bar\"><svg viewBox=\"0 0 300 40\" fill=\"#0969da\" fill-opacity=\".55\" style=\"background: "
      "#f6f8fa\">"
      "{}</svg><div><span>{:.4g}</span><span>{}</span><span>{:.4g}</span></div></div>\n",
      dots, least.second, escaped(name), most.second);
}

std::string unfinished_section(const std::vector<Session>& sessions) {
  std::vector<std::vector<std::string>> rows;
  for (const Session& session : sessions) rows.push_back({escaped(session.subject()), escaped(session.problem)});
  return rows.empty() ? "" : "<h2 class=\"bad\">Left out</h2>\n" + html_table({"Subject", "Why"}, rows);
}

}  // namespace

std::string cohort_page(const Cohort& cohort) {
  const Measures measures = measures_of(cohort.finished);
  std::string plots;
  for (const char* name :
       {"eTIV, ml", "CortexVol, ml", "CerebralWhiteMatterVol, ml", "Left-Hippocampus, ml", "Right-Hippocampus, ml",
        "VentricleChoroidVol, ml", "lh cortex, mm", "rh cortex, mm", "SubCortGrayVol, ml"}) {
    if (measures.contains(name)) plots += dot_plot(name, measures.at(name), cohort.finished);
  }
  return html_page(
      format("Cohort of {}", cohort.finished.size()),
      format("{}<h2>Spread</h2>\n<div class=\"row\">{}</div>\n<h2>Subjects</h2>\n<p class=\"note\">Those with failed "
             "checks "
             "come first, and then those that stand out most. The figure is the largest distance of a volume or a "
             "region's thickness from the cohort's median, in robust standard deviations.</p>\n<div "
             "id=\"ranking\">{}</div>\n",
             unfinished_section(cohort.unfinished), plots, ranking_table(cohort.finished, measures)));
}

}  // namespace gyrus
