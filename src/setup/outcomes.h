#pragma once

#include <map>

#include "cli/command.h"

namespace gyrus::setup {

enum class Outcome : u8 { passed, not_tried, failed };

/// What gyrus verify prints: a line for each step, and their count.
class Outcomes {
 public:
  explicit Outcomes(const Context& context) : context_(context) {}

  void add(Outcome outcome, const std::string& step, const std::string& detail) {
    ++counts_[outcome];
    const char* word = outcome == Outcome::passed ? "passed" : outcome == Outcome::failed ? "FAILED" : "not tried";
    context_.print("{:<10} {}{}{}", word, step, detail.empty() ? "" : ": ", detail);
  }

  int count(Outcome outcome) const { return counts_.contains(outcome) ? counts_.at(outcome) : 0; }

 private:
  const Context& context_;
  std::map<Outcome, int> counts_;
};

}  // namespace gyrus::setup
