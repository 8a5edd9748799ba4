// The rows of ?h.aparc.stats.
#pragma once

#include "surface/morphometry.h"

namespace gyrus {

struct RegionRow {
  std::string name;
  RegionMeasures measures;
};

/// In the table's order, without empty regions and the medial wall. Blanks in names become underscores.
std::vector<RegionRow> rows_by_region(const Annotation& annotation, const std::vector<VertexMeasures>& vertices);

std::string region_column_headers();
std::string region_table_rows(const std::vector<RegionRow>& rows);
/// For the terminal: a line for each row, or a paragraph.
std::string printed_region_rows(const std::vector<RegionRow>& rows, bool brief);

}  // namespace gyrus
