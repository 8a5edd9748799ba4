// The page of a group analysis, and its sections.
#pragma once

#include "stats/cluster_table.h"

namespace gyrus {

std::string analysis_page(const std::string& title, const std::string& command_line, const std::string& sections_html);

/// The design matrix, with the contrasts' weights below its columns.
std::string html_design(const Model& model);

/// One contrast after correction: its map, its null distribution and its clusters. The query has a simulation.
std::string html_corrected(const ClusterQuery& query, const ClusterTable& table, const std::string& map_html);

/// One contrast of a table, a row for each of its columns.
std::string html_column_tests(const std::string& contrast, const std::vector<std::string>& columns,
                              const std::vector<float>& gamma, const std::vector<float>& sig,
                              const std::vector<float>& fdr_sig);

}  // namespace gyrus
