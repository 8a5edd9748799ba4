#include "cli/stats_tables.h"
#include "cli/subject_lists.h"

namespace gyrus::commands {
namespace {

constexpr size_t id_column = 1;
constexpr size_t name_column = 4;

/// By place, since the names of these columns differ with the image that was measured.
size_t column_of(const std::string& measure) {
  const std::map<std::string, size_t> known{{"nvoxels", 2}, {"nvertices", 2}, {"volume", 3}, {"Area_mm2", 3},
                                            {"mean", 5},    {"std", 6},       {"max", 8},    {"snr", 10}};
  if (!known.contains(measure))
    throw Error("--meas {}: not known; give volume, Area_mm2, nvoxels, nvertices, mean, std, max or snr", measure);
  return known.at(measure);
}

std::vector<int> chosen_ids(const Arguments& arguments, const Files& files) {
  std::vector<int> ids = arguments.all_integers("--segno");
  if (const auto path = arguments.text("--segids-from-file")) {
    for (const std::string& word : read_name_list(files, *path)) {
      if (!parse_integer(word)) throw Error("{}: '{}' is not a segment's number", *path, word);
      ids.push_back(*parse_integer(word));
    }
  }
  return ids;
}

void add_whole_brain_volumes(const StatsFile& stats, std::vector<TableCell>& cells) {
  const std::map<std::string, std::string> head_sizes{
      {"eTIV", "EstimatedTotalIntraCranialVol"}, {"sTIV", "SegmentedTotalIntracranialVol"}, {"ICV", "IntraCranialVol"}};
  for (const auto& [name, value, unit] : stats.measures) {
    // FreeSurfer's tables lack this one, and scripts count columns.
    if (name == "VentricleChoroidVol") continue;
    const auto renamed = head_sizes.find(name);
    cells.push_back(renamed != head_sizes.end() ? TableCell{renamed->second, value, false}
                                                : TableCell{name, value, unit == "mm^3"});
  }
}

void run(const Arguments& arguments, const Context& context) {
  const std::string measure = arguments.text("--meas").value_or("volume");
  const size_t column = column_of(measure);
  const std::vector<int> chosen = chosen_ids(arguments, context.files);
  const std::vector<int> excluded = arguments.all_integers("--no-segno");
  const std::optional<int> most_id = arguments.integer("--maxsegno");

  const auto cells_of = [&](const StatsFile& stats) {
    if (stats.columns.size() <= std::max(column, name_column) || stats.columns[id_column] != "SegId")
      throw Error("it is not a table of mri_segstats with the measure {}", measure);
    std::vector<TableCell> cells;
    for (size_t turn = 0; turn < std::max<size_t>(chosen.size(), 1); ++turn) {
      for (const TextLine& row : stats.rows) {
        const int id = row.integer(id_column);
        if ((chosen.empty() || id == chosen[turn]) && id <= most_id.value_or(id) &&
            std::ranges::count(excluded, id) == 0)
          cells.push_back({row.words[name_column], row.real(column)});
      }
    }
    if (measure == "volume" && !arguments.has("--no-vol-extras")) add_whole_brain_volumes(stats, cells);
    return cells;
  };
  const MissingColumns otherwise =
      arguments.has("--all-segs") || !chosen.empty() ? MissingColumns::become_zero : MissingColumns::are_refused;
  write_stats_table(arguments, context,
                    {.file = format("{}/{}", arguments.text("--subdir").value_or("stats"),
                                    arguments.text("--stats").value_or("aseg.stats")),
                     .inputs = arguments.all("--inputs"),
                     .corner = "Measure:" + measure,
                     .missing = arguments.has("--common-segs") ? MissingColumns::are_left_out : otherwise,
                     .cells_of = cells_of});
}

}  // namespace

Command asegstats2table() {
  return {.name = "asegstats2table",
          .about = "Gathers one measure of subjects' segmented structures into a table.",
          .syntax = {.options = with_table_options(
                         {option("--inputs|-i|--i", "FILE...",
                                 "Files of mri_segstats, instead of subjects; rows are numbered from 0"),
                          option("--meas|--measure|-m", "NAME",
                                 "volume, Area_mm2, nvoxels, nvertices, mean, std, max or snr (volume)"),
                          option("--stats|--statsfile", "NAME", "Each subject's file (aseg.stats)"),
                          option("--subdir", "NAME", "Its folder (stats)"),
                          flag("--common-segs", "Leave out structures that some subject lacks"),
                          flag("--all-segs", "Write 0 for them"),
                          option("--segno", "ID...", "Only these structures, in this order"),
                          option("--segids-from-file", "FILE", "The same, from a list"),
                          option("--no-segno", "ID...", "Not these"), option("--maxsegno", "ID", "None past this"),
                          flag("--no-vol-extras", "Leave out the whole-brain volumes")})},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands
