// FreeSurfer's .stats tables, to read.
#pragma once

#include "io/text_lines.h"

namespace gyrus {

struct StatsFile {
  struct Measure {
    std::string name;
    double value = 0;
    std::string unit;
  };

  std::vector<Measure> measures;
  /// `measured` or `estimated`, if the table says how its eTIV came about.
  std::string head_size;
  std::vector<std::string> columns;
  /// Each has a word for every column.
  std::vector<TextLine> rows;

  /// Throws if there is none of that name.
  size_t column(const std::string& name) const;
};

StatsFile decode_stats(std::string_view text);

}  // namespace gyrus
