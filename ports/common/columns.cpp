#include "common/columns.h"

#include <algorithm>

namespace gyrus::ports {

std::vector<size_t> find_columns(const TextTable& table, const std::vector<std::string>& wanted) {
  std::vector<size_t> columns;
  for (const std::string& name : wanted) {
    const auto found = std::ranges::count(table.names, name, lower_case);
    if (found != 1) {
      throw Error("the header above line {} has {} column named {}; it needs {}, once each", table.rows.front().number,
                  found == 0 ? "no" : "more than one", name, join(wanted, ","));
    }
    columns.push_back(*table.find_column(name));
  }
  return columns;
}

}  // namespace gyrus::ports
