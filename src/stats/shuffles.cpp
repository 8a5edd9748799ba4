#include "stats/shuffles.h"

#include <map>
#include <numeric>

#include "base/error.h"
#include "compute/random.h"

namespace gyrus {

Shuffles::Shuffles(int subjects, const Exchangeability& exchange)
    : subjects_(subjects), flips_signs_(exchange.flips_signs) {
  if (!exchange.blocks.empty() && std::ssize(exchange.blocks) != subjects)
    throw Error("there are {} subjects, but blocks for {}; give one for each", subjects, exchange.blocks.size());
  std::map<int, std::vector<int>> blocks;
  for (int subject = 0; subject < subjects; ++subject)
    blocks[exchange.blocks.empty() ? 0 : exchange.blocks[subject]].push_back(subject);
  if (!exchange.whole_blocks) {
    for (int subject = 0; subject < subjects; ++subject) units_.push_back({subject});
    for (const auto& [block, members] : blocks) pools_.push_back(members);
    return;
  }
  if (blocks.size() < 2) throw Error("whole blocks cannot be shuffled when there is only one");
  pools_.emplace_back();
  for (const auto& [block, members] : blocks) {
    pools_[0].push_back(static_cast<int>(units_.size()));
    units_.push_back(members);
    if (!flips_signs_ && members.size() != units_[0].size())
      throw Error("blocks of {} and {} subjects cannot change places; make them one size", units_[0].size(),
                  members.size());
  }
}

Shuffle Shuffles::expanded(const std::vector<int>& source) const {
  Shuffle rows(subjects_);
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (size_t k = 0; k < units_[unit].size(); ++k)
      rows[units_[unit][k]] = source[unit] < 0 ? ~units_[~source[unit]][k] : units_[source[unit]][k];
  }
  return rows;
}

Shuffle Shuffles::draw(u64 seed, int repetition) const {
  const u64 key = random_bits(seed, repetition);
  std::vector<int> source(units_.size());
  for (const std::vector<int>& pool : pools_) {
    for (size_t k = 0; k < pool.size(); ++k) {
      const u64 bits = random_bits(key, pool[k]) >> 32U;
      source[pool[k]] = flips_signs_ && bits % 2 != 0 ? ~pool[k] : pool[k];
      if (!flips_signs_) std::swap(source[pool[k]], source[pool[bits * (k + 1) >> 32U]]);
    }
  }
  return expanded(source);
}

std::vector<Shuffle> Shuffles::enumerate(const Matrix& design, int most) const {
  // Each wheel is a pool's units in some order, or one unit's sign. They turn like an odometer's.
  std::vector<std::vector<int>> wheels;
  double log_count = 0;
  for (const std::vector<int>& pool : pools_) {
    std::map<std::vector<double>, std::pair<int, int>> first_and_count;
    if (!flips_signs_) wheels.emplace_back();
    for (const int unit : pool) {
      if (flips_signs_) {
        wheels.push_back({~unit, unit});
        log_count += std::log(2.0);
        continue;
      }
      std::vector<double> rows;
      for (const int subject : units_[unit])
        rows.insert(rows.end(), design.row(subject).begin(), design.row(subject).end());
      auto& [first, count] = first_and_count.try_emplace(rows, unit, 0).first->second;
      wheels.back().push_back(first);
      log_count += std::log(static_cast<double>(wheels.back().size()) / ++count);
    }
    std::ranges::sort(wheels.back());
  }
  if (log_count > std::log(most + 0.5)) {
    const std::string count = log_count < 20 ? format("{:.0f}", std::exp(log_count)) : "over 400 million";
    throw Error(
        "there are {} distinct shuffles, and only {} repetitions to enumerate them; ask for more, or draw at random",
        count, most);
  }
  std::vector<Shuffle> all;
  do {
    std::vector<int> source(units_.size());
    for (size_t wheel = 0; wheel < wheels.size(); ++wheel) {
      if (flips_signs_) source[wheels[wheel][0] < 0 ? ~wheels[wheel][0] : wheels[wheel][0]] = wheels[wheel][0];
      for (size_t k = 0; k < wheels[wheel].size() && !flips_signs_; ++k) source[pools_[wheel][k]] = wheels[wheel][k];
    }
    all.push_back(expanded(source));
  } while (
      std::ranges::any_of(wheels, [](std::vector<int>& wheel) { return std::ranges::next_permutation(wheel).found; }));
  return all;
}

}  // namespace gyrus
