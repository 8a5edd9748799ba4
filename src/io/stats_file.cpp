#include "io/stats_file.h"

#include <algorithm>

namespace gyrus {

size_t StatsFile::column(const std::string& name) const {
  const auto found = std::ranges::find(columns, name);
  if (found == columns.end()) throw Error("the table has no column {}", name);
  return found - columns.begin();
}

StatsFile decode_stats(std::string_view text) {
  StatsFile table;
  // The header's lines are comments, so no mark is one here.
  for (const TextLine& line : text_lines(text, '\0')) {
    const auto& words = line.words;
    if (!words[0].starts_with('#')) {
      if (words.size() != table.columns.size())
        throw Error("line {} does not fit the ColHeaders above it", line.number);
      table.rows.push_back(line);
    } else if (words.size() > 2 && words[1] == "ColHeaders" && table.rows.empty()) {
      table.columns = {words.begin() + 2, words.end()};
    } else if (words.size() > 2 && words[1] == "HeadSize") {
      table.head_size = words[2];
    } else if (words.size() > 2 && words[1] == "Measure") {
      const TextLine cells{line.number, split(replace_all(join(words, " "), ", ", ","), ",")};
      const size_t count = cells.words.size();
      if (count < 4) throw Error("line {} is not a whole measure", line.number);
      table.measures.push_back({cells.words[1], cells.real(count - 2), cells.words.back()});
    }
  }
  return table;
}

}  // namespace gyrus
