#include "report/subject_figures.h"

#include <nlohmann/json.hpp>

#include "io/stats_file.h"

namespace gyrus {
namespace {

void add_volumes(SubjectFigures& figures, const StatsFile& table) {
  for (const StatsFile::Measure& measure : table.measures) {
    if (measure.unit == "mm^3") figures.totals.push_back({measure.name, measure.value});
  }
  for (const TextLine& row : table.rows)
    figures.structures.push_back({row.words[table.column("StructName")], row.real(table.column("Volume_mm3"))});
}

void add_regions(SubjectFigures& figures, const StatsFile& table, const std::string& hemisphere) {
  SubjectFigures::Region whole{hemisphere, SubjectFigures::whole_cortex};
  for (const TextLine& row : table.rows) {
    figures.regions.push_back({hemisphere, row.words[table.column("StructName")], row.real(table.column("ThickAvg")),
                               row.real(table.column("SurfArea")), row.real(table.column("GrayVol"))});
    whole.volume_mm3 += figures.regions.back().volume_mm3;
  }
  for (const StatsFile::Measure& measure : table.measures) {
    if (measure.name == "MeanThickness") whole.thickness_mm = measure.value;
    if (measure.name == "WhiteSurfArea") whole.area_mm2 = measure.value;
  }
  figures.regions.push_back(whole);
}

std::vector<SubjectFigures::Check> decode_checks(std::string_view text) try {
  const auto document = nlohmann::json::parse(text);
  std::vector<SubjectFigures::Check> checks;
  for (const auto& check : document.at("checks")) {
    const auto number = [&](const char* key) {
      return check.at(key).is_null() ? std::nullopt : std::optional(check.at(key).get<double>());
    };
    const bool unusual = check.value("unusual", false);
    const auto place = check.value("place", nlohmann::json());
    checks.push_back({check.at("name"), check.at("meaning"), number("value"), number("low"), number("high"),
                      check.at("passed"), unusual, place.is_string() ? place.get<std::string>() : ""});
  }
  return checks;
} catch (const nlohmann::json::exception&) {
  throw Error("not a list of checks; remove it and run recon-all again");
}

}  // namespace

SubjectFigures read_subject_figures(const Files& files, const std::string& subject_folder) {
  SubjectFigures figures;
  const auto if_present = [&](const std::string& name, const auto& add) {
    if (const std::string path = subject_folder + "/stats/" + name; files.exists(path)) files.decode(path, add);
  };
  if_present("aseg.stats", [&](std::string_view text) { add_volumes(figures, decode_stats(text)); });
  for (const std::string hemisphere : {"lh", "rh"}) {
    if_present(hemisphere + ".aparc.stats",
               [&](std::string_view text) { add_regions(figures, decode_stats(text), hemisphere); });
  }
  if_present("qc.json", [&](std::string_view text) { figures.checks = decode_checks(text); });
  return figures;
}

}  // namespace gyrus
