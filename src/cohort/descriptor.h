// From BIDS's participants.tsv to FreeSurfer's group descriptor.
#pragma once

#include "cohort/sessions.h"

#include <string_view>

namespace gyrus {

/// Column names. If both lists are empty, columns of numbers become covariates and the others factors.
struct ModelColumns {
  std::vector<std::string> factors, covariates;
};

struct Descriptor {
  std::string fsgd;
  /// What was left out, and why.
  std::vector<std::string> notes;
};

/// Each combination of the factors' levels is a class.
Descriptor describe_group(std::string_view participants_table, const std::vector<Session>& sessions,
                          const ModelColumns& columns);

}  // namespace gyrus
