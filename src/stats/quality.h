// The checks of a reconstruction, and their limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gyrus {

struct QualityCheck {
  std::string name;
  double value = 0;
  std::optional<double> low, high;
  std::string meaning;

  bool passed() const { return value >= low.value_or(value) && value <= high.value_or(value); }
};

/// `name` is one of the table in quality.cpp, which may have lh_ or rh_ in front.
QualityCheck quality_check(const std::string& name, double value);

/// stats/qc.json
std::string encode_quality(const std::vector<QualityCheck>& checks);

}  // namespace gyrus
