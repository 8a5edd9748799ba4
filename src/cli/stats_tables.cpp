#include "cli/stats_tables.h"

#include <map>

#include "cli/head_sizes.h"
#include "cli/subject_lists.h"

namespace gyrus {
namespace {

struct Row {
  std::string name;
  std::map<std::string, double> values;
};

std::vector<std::string> subjects_of(const Arguments& arguments, const Files& files) {
  if (const auto path = arguments.text("--subjectsfile")) return read_name_list(files, *path);
  for (const std::string name : {"--qdec", "--qdec-long"}) {
    if (const auto path = arguments.text(name)) return read_qdec_subjects(files, *path, name == "--qdec-long");
  }
  return arguments.all("--subjects");
}

char delimiter_of(const Arguments& arguments) {
  const std::map<std::string, char> known{{"tab", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
  const auto found = known.find(arguments.text("--delimiter").value_or("tab"));
  if (found == known.end()) throw Error("--delimiter must be tab, space, comma or semicolon");
  return found->second;
}

double factor_for(const Arguments& arguments, const StatsFile& stats) {
  const double scale = arguments.number("--scale").value_or(1);
  if (!arguments.has("--etiv")) return scale;
  for (const StatsFile::Measure& measure : stats.measures) {
    if ((measure.name == "eTIV" || measure.name == "ICV") && measure.value > 0) return scale * 100 / measure.value;
  }
  throw Error("it has no eTIV; leave out --etiv");
}

/// Whole numbers end in .0, as in FreeSurfer's tables.
std::string number_text(double value) {
  const std::string text = format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string table_text(const std::vector<std::vector<std::string>>& cells, char delimiter, bool transposed) {
  const size_t rows = transposed ? cells[0].size() : cells.size();
  const size_t columns = transposed ? cells.size() : cells[0].size();
  std::string text;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const std::string& cell = transposed ? cells[column][row] : cells[row][column];
      const bool plain = cell.find_first_of(std::string("\"\r\n") + delimiter) == std::string::npos;
      text += (plain ? cell : '"' + replace_all(cell, "\"", "\"\"") + '"') + (column + 1 < columns ? delimiter : '\n');
    }
  }
  return text;
}

}  // namespace

std::vector<Option> with_table_options(std::vector<Option> own) {
  own.insert(
      own.begin(),
      {option("--subjects|-s|--s", "NAME...", "The subjects"), option("--subjectsfile", "FILE", "A list of them"),
       option("--qdec", "FILE", "Those of a table's column fsid"),
       option("--qdec-long", "FILE", "The same, as fsid.long.fsid-base"),
       option("--tablefile|-t|--t|--table", "FILE", "The result"),
       option("--delimiter|-d|--delim", "NAME", "tab, space, comma or semicolon (tab)"),
       flag("--transpose", "A column for each subject"),
       flag("--skip", "Leave out subjects whose file is missing or damaged"),
       flag("--etiv", "Give values as percentages of the eTIV"), option("--scale", "FACTOR", "Multiply the values"),
       option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"), no_effect("-v|--debug|--report-rois")});
  return own;
}

void write_stats_table(const Arguments& arguments, const Context& context, const TableRecipe& recipe) {
  const std::string output = arguments.required("--tablefile");
  const char delimiter = delimiter_of(arguments);
  const auto sources = std::ranges::count_if(std::array{"--subjects", "--subjectsfile", "--qdec", "--qdec-long"},
                                             [&](const char* name) { return arguments.has(name); });
  if (sources + (recipe.inputs.empty() ? 0 : 1) != 1)
    throw Error("it needs one of --subjects, --subjectsfile, --qdec and --qdec-long");

  std::vector<std::string> columns;
  std::vector<Row> rows;
  HeadSizeKinds head_sizes;
  for (size_t index = 0;
       const std::string& source : recipe.inputs.empty() ? subjects_of(arguments, context.files) : recipe.inputs) {
    const std::string path =
        recipe.inputs.empty() ? format("{}/{}/{}", context.subjects_folder(arguments.text("--sd")), source, recipe.file)
                              : source;
    Row row{recipe.inputs.empty() ? source : format("{}", index++), {}};
    try {
      context.files.decode(path, [&](std::string_view text) {
        const StatsFile stats = decode_stats(text);
        if (stats.rows.empty()) throw Error("it holds no table");
        const double factor = factor_for(arguments, stats);
        for (const auto& [column, value, scales] : recipe.cells_of(stats)) {
          row.values[column] = scales ? value * factor : value;
          if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
        }
        head_sizes.add(source, head_size_kind_named(stats.head_size));
      });
      rows.push_back(std::move(row));
    } catch (const Error& error) {
      if (!arguments.has("--skip")) throw Error("{}; --skip leaves such subjects out", error.what());
      context.warn("Skipping {}", error.what());
    }
  }
  if (rows.empty()) throw Error("no subject has a usable {}", recipe.file);
  if (const auto conflict = head_sizes.conflict()) {
    if (arguments.has("--etiv")) throw Error("--etiv: {}", *conflict);
    context.warn("Do not use this table's head sizes as a covariate: {}", *conflict);
  }

  std::erase_if(columns, [&](const std::string& column) {
    const auto lacking = std::ranges::find_if(rows, [&](const Row& row) { return !row.values.contains(column); });
    if (lacking != rows.end() && recipe.missing == MissingColumns::are_refused)
      throw Error("{} has no {}, which others have; give --common-segs or --all-segs", lacking->name, column);
    return lacking != rows.end() && recipe.missing == MissingColumns::are_left_out;
  });
  std::vector<std::vector<std::string>> cells{columns};
  cells[0].insert(cells[0].begin(), recipe.corner);
  for (Row& row : rows) {
    cells.push_back({row.name});
    for (const std::string& column : columns) cells.back().push_back(number_text(row.values[column]));
  }
  context.files.write(output, table_text(cells, delimiter, arguments.has("--transpose")));
}

}  // namespace gyrus
