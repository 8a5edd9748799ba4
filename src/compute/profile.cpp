#include "compute/profile.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace gyrus {

void Profile::add(const std::string& kernel, double seconds) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_[kernel];
  entry.seconds += seconds;
  ++entry.launches;
}

std::map<std::string, Profile::Entry> Profile::entries() const {
  const std::scoped_lock lock(mutex_);
  return entries_;
}

std::string Profile::report() const {
  constexpr size_t most_rows = 40;
  const auto by_name = entries();
  std::vector<std::pair<std::string, Entry>> rows(by_name.begin(), by_name.end());
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) { return row.second.seconds; });
  Entry all;
  for (const auto& [name, entry] : rows) {
    all.seconds += entry.seconds;
    all.launches += entry.launches;
  }
  rows.resize(std::min(rows.size(), most_rows));
  rows.emplace_back("all kernels", all);
  std::string table = format("{:>9} {:>9}  kernel\n", "seconds", "launches");
  for (const auto& [name, entry] : rows) table += format("{:9.3f} {:9}  {}\n", entry.seconds, entry.launches, name);
  return table;
}

}  // namespace gyrus
