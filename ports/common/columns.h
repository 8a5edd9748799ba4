#pragma once

#include "io/text_table.h"

namespace gyrus::ports {

/// Where each of `wanted` stands in the table, in any letter case. Throws if one is missing, or there twice.
std::vector<size_t> find_columns(const TextTable& table, const std::vector<std::string>& wanted);

}  // namespace gyrus::ports
