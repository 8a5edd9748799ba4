#include "setup/tables.h"

#include "cli/command.h"
#include "io/text_table.h"

namespace gyrus::setup {
namespace {

/// Each row's cells, in the order of `columns`.
std::vector<std::vector<std::string>> read_rows(const std::string& name, const std::vector<std::string>& columns) {
  return Files().decode(data_file(name), [&](std::string_view text) {
    const TextTable table(text);
    std::vector<std::vector<std::string>> rows(table.rows.size());
    for (const std::string& column : columns) {
      const auto place = table.find_column(column);
      if (!place) throw Error("it has no column named {}; restore it from gyrus's source", column);
      for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(table.rows[row].words[*place]);
    }
    return rows;
  });
}

}  // namespace

const std::vector<Release>& releases() {
  static const std::vector<Release> all = [] {
    std::vector<Release> list;
    for (const auto& row :
         read_rows("cuda/releases.csv", {"toolkit", "linux_driver", "linux_floor", "windows_driver", "windows_floor",
                                         "oldest_card", "newest_card", "newest_gcc"})) {
      const auto cell = [&](size_t column) { return Version(row[column]); };
      const auto needs = [&](size_t column) {
        return DriverNeeds{cell(column), cell(column + 1).known() ? cell(column + 1) : cell(column)};
      };
      list.push_back({cell(0), needs(1), needs(3), cell(5), cell(6), cell(7)});
    }
    std::ranges::sort(list, {}, &Release::toolkit);
    return list;
  }();
  return all;
}

const Release* release_of(const Version& toolkit) {
  const Release* found = nullptr;
  for (const Release& release : releases()) {
    if (release.toolkit.part(0) == toolkit.part(0) && release.toolkit <= toolkit) found = &release;
  }
  return found;
}

Version capability_of(const std::string& card_name) {
  for (const auto& row : read_rows("cuda/cards.csv", {"capability", "names"})) {
    if (!first_match(card_name, "(^| )(" + row[1] + ")([^0-9]|$)").empty()) return Version(row[0]);
  }
  return {};
}

}  // namespace gyrus::setup
