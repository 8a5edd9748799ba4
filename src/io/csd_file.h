// Cluster simulation data. What gyrus adds to the header are keys that FreeSurfer's reader skips.
#pragma once

#include "stats/null_distribution.h"

namespace gyrus {

NullDistribution decode_csd(std::string_view text);
std::string encode_csd(const NullDistribution& null);

/// pdf.dat: histograms of the largest cluster and of the extreme sig, and their upper tails.
std::string encode_null_histograms(const NullDistribution& null);

/// abs, pos or neg
std::string name_of(Tail tail);
/// Also takes 0, 1 and -1.
Tail tail_named(const std::string& word);

}  // namespace gyrus
