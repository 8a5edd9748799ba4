#include "cli/stats_tables.h"
#include "cli/subject_lists.h"
#include "io/subject_files.h"

namespace gyrus::commands {
namespace {

std::string column_of(const std::string& measure) {
  const std::map<std::string, std::string> known{
      {"area", "SurfArea"},         {"volume", "GrayVol"},        {"thickness", "ThickAvg"},
      {"thickness.T1", "ThickAvg"}, {"thicknessstd", "ThickStd"}, {"meancurv", "MeanCurv"},
      {"gauscurv", "GausCurv"},     {"foldind", "FoldInd"},       {"curvind", "CurvInd"}};
  if (!known.contains(measure))
    throw Error(
        "--measure {}: not known; give area, volume, thickness, thicknessstd, meancurv, gauscurv, foldind or curvind",
        measure);
  return known.at(measure);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string side = checked_hemisphere(arguments.required("--hemi"));
  const std::string parcellation = arguments.text("--parc").value_or("aparc");
  const std::string measure = arguments.text("--measure").value_or("area");
  const std::string column = column_of(measure);
  std::vector<std::string> chosen;
  if (const auto path = arguments.text("--parcs-from-file")) chosen = read_name_list(context.files, *path);
  const auto title = [&](const std::string& name) {
    return arguments.has("--parcid-only") ? name : format("{}_{}_{}", side, name, measure);
  };

  const auto cells_of = [&](const StatsFile& stats) {
    const size_t names = stats.column("StructName");
    const auto value_of = [&](const TextLine& row) { return row.real(stats.column(column)); };
    std::vector<TableCell> cells;
    for (const TextLine& row : stats.rows) {
      if (chosen.empty()) cells.push_back({title(row.words[names]), value_of(row)});
    }
    for (const std::string& name : chosen) {
      const auto row = std::ranges::find(stats.rows, name, [&](const TextLine& line) { return line.words[names]; });
      cells.push_back({title(name), row == stats.rows.end() ? 0 : value_of(*row)});
    }
    for (const auto& [name, value, unit] : stats.measures) {
      if ((name == "WhiteSurfArea" && measure == "area") || (name == "MeanThickness" && measure == "thickness"))
        cells.push_back({title(name), value});
      if (name == "BrainSegVolNotVent" || name == "eTIV") cells.push_back({name, value, false});
    }
    return cells;
  };
  write_stats_table(
      arguments, context,
      {.file = format("stats/{}.{}.stats", side, parcellation),
       .corner = format("{}.{}.{}", side, parcellation, measure),
       .missing = arguments.has("--common-parcs") ? MissingColumns::are_left_out : MissingColumns::become_zero,
       .cells_of = cells_of});
}

}  // namespace

Command aparcstats2table() {
  return {
      .name = "aparcstats2table",
      .about = "Gathers one measure of subjects' cortical regions into a table.",
      .syntax = {.options = with_table_options(
                     {option("--hemi", "lh|rh", "The hemisphere"),
                      option("--parc|-p", "NAME", "Read stats/?h.NAME.stats (aparc)"),
                      option("--measure|--meas|-m", "NAME",
                             "area, volume, thickness, thicknessstd, meancurv, gauscurv, foldind or curvind (area)"),
                      flag("--common-parcs", "Leave out regions that some subject lacks, instead of writing 0"),
                      option("--parcs-from-file", "FILE", "Only these regions, in this order"),
                      flag("--parcid-only", "Name the columns by region alone")})},
      .run = run,
      .computes = false};
}

}  // namespace gyrus::commands
