// What mri_surfcluster and mri_volcluster share.
#pragma once

#include "cli/cluster_results.h"

namespace gyrus {

std::vector<Option> with_cluster_options(std::vector<Option> own);

/// From --csd, if it is given.
std::optional<NullDistribution> given_null(const Arguments& arguments, const Files& files);

/// The chosen frame of the input, zero outside the mask and where it is no number.
std::vector<float> chosen_frame(const Arguments& arguments, const Volume& input, const std::vector<u8>& mask);

/// Sets the thresholds from the flags or the simulation, and finds the clusters. Also writes --tfce-out.
void search_as_asked(const Arguments& arguments, const std::vector<u8>& mask, ClusterResults& results);

ClusterPaths given_paths(const Arguments& arguments);

}  // namespace gyrus
