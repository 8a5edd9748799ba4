#include "compute/profile.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace gyrus {
namespace {

const char* name_of(Profile::Kind kind) { return std::array{"stage", "kernel", "transfer"}.at(static_cast<u8>(kind)); }

struct Total {
  double seconds = 0;
  long calls = 0;
  double bytes = 0;

  void add(const Profile::Event& event) {
    seconds += event.seconds;
    ++calls;
    bytes += static_cast<double>(event.bytes);
  }
};

std::string table_of(const std::vector<Profile::Event>& events, Profile::Kind kind) {
  constexpr size_t most_rows = 40;
  std::map<std::string, Total> by_name;
  Total all;
  for (const Profile::Event& event : events) {
    if (event.kind != kind) continue;
    by_name[event.name].add(event);
    all.add(event);
  }
  std::vector<std::pair<std::string, Total>> rows(by_name.begin(), by_name.end());
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) { return row.second.seconds; });
  rows.resize(std::min(rows.size(), most_rows));
  // Stages hold one another, so their sum would mean nothing.
  if (kind != Profile::Kind::stage) rows.emplace_back(format("all {}s", name_of(kind)), all);
  std::string table = format("{:>9} {:>9} {:>11}  {}\n", "seconds", "calls", "MB", name_of(kind));
  for (const auto& [name, total] : rows)
    table += format("{:9.3f} {:9} {:11.1f}  {}\n", total.seconds, total.calls, total.bytes / 1e6, name);
  return table;
}

}  // namespace

void Profile::add(Kind kind, std::string name, double start, size_t bytes) {
  static std::atomic<int> threads = 0;
  thread_local const int thread = ++threads;
  const double seconds = now() - start;
  const std::scoped_lock lock(mutex_);
  events_.push_back({kind, std::move(name), thread, start, seconds, bytes});
}

std::vector<Profile::Event> Profile::events() const {
  const std::scoped_lock lock(mutex_);
  return events_;
}

std::string Profile::report() const {
  const std::vector<Event> all = events();
  return join({table_of(all, Kind::stage), table_of(all, Kind::kernel), table_of(all, Kind::transfer)}, "\n");
}

std::string Profile::trace() const {
  std::vector<std::string> lines;
  for (const Event& event : events()) {
    lines.push_back(
        format(R"({{"name":{},"cat":"{}","ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{}}}}})",
               nlohmann::json(event.name).dump(), name_of(event.kind), event.thread, 1e6 * event.start,
               1e6 * event.seconds, event.bytes));
  }
  return "{\"traceEvents\":[\n" + join(lines, ",\n") + "\n]}\n";
}

}  // namespace gyrus
