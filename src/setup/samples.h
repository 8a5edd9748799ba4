// NVIDIA's samples, which come with a Makefile each up to CUDA 12.5, and with a CMakeLists.txt each from 12.8.
#pragma once

#include "setup/builder.h"
#include "setup/outcomes.h"

namespace gyrus::setup {

struct Samples {
  /// The copy of the folder that the user gave.
  std::string folder;
  /// Each sample's own folder.
  Paths paths;
};

/// Copies them into `destination`, with the shared headers that lie above them. Files that are already there stay.
Samples copy_samples(const std::string& source, const std::string& destination);

/// Builds each, `jobs` at a time, and runs it unless `why_not_run` has a reason. Each gets a log in its folder.
void try_samples(const Samples& samples, const Builder& builder, int jobs, const std::string& why_not_run,
                 Outcomes& outcomes);

}  // namespace gyrus::setup
