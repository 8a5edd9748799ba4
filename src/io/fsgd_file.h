#pragma once

#include "stats/group_descriptor.h"

namespace gyrus {

/// As typed, or as saved by a spreadsheet. At most 128 classes, 128 variables and 40,000 subjects.
GroupDescriptor decode_fsgd(std::string_view text);
std::string encode_fsgd(const GroupDescriptor& group);

}  // namespace gyrus
