// What aparcstats2table and asegstats2table share: their subjects, and the table that they write.
#pragma once

#include "cli/command.h"
#include "io/stats_file.h"

namespace gyrus {

/// `own`, and the flags of both.
std::vector<Option> with_table_options(std::vector<Option> own);

struct TableCell {
  std::string column;
  double value = 0;
  /// Whether --etiv and --scale apply.
  bool scales = true;
};

/// What to do about a column that some subject lacks.
enum class MissingColumns : u8 { become_zero, are_left_out, are_refused };

struct TableRecipe {
  /// Below each subject's folder. `inputs` names files instead.
  std::string file;
  std::vector<std::string> inputs;
  /// The cell above the subjects' names.
  std::string corner;
  MissingColumns missing = MissingColumns::become_zero;
  std::function<std::vector<TableCell>(const StatsFile&)> cells_of;
};

void write_stats_table(const Arguments& arguments, const Context& context, const TableRecipe& recipe);

}  // namespace gyrus
