// The checks of a reconstruction, and their limits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/math.h"

namespace gyrus {

struct Limits {
  std::optional<double> low, high;

  bool hold(double value) const { return value >= low.value_or(value) && value <= high.value_or(value); }
};

struct CheckedPlace {
  Int3 voxel;
  Vec3d scanner_ras;
  /// A structure's or a region's name, if the check is of one.
  std::string what;

  std::string text() const;
};

struct QualityCheck {
  std::string name;
  double value = 0;
  /// Past `sound`, the scan is poor or two methods disagree. Past `usual` alone, the anatomy is rare, as a patient's or
  /// a child's is.
  Limits sound, usual;
  std::string meaning;
  std::optional<CheckedPlace> place;

  bool passed() const { return sound.hold(value); }
  bool is_unusual() const { return passed() && !usual.hold(value); }
  /// The value, the limit that it is past, the place and the meaning.
  std::string complaint() const;
};

/// `name` is one of the table in quality.cpp, which may have lh_ or rh_ in front.
QualityCheck quality_check(const std::string& name, double value);

/// stats/qc.json
std::string encode_quality(const std::vector<QualityCheck>& checks);

}  // namespace gyrus
