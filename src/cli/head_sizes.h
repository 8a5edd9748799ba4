// A head's size is measured from its skull, or estimated from a stripped brain. The two differ by several percent, so
// a study that mixes them would find the difference between its kinds of scan.
#pragma once

#include "io/head_files.h"
#include "stats/group_descriptor.h"

namespace gyrus {

class HeadSizeKinds {
 public:
  void add(const std::string& subject, std::optional<HeadSizeKind> kind);
  /// Names a subject of each kind, and what to do, if there are both.
  std::optional<std::string> conflict() const;

 private:
  std::optional<std::string> measured_, estimated_;
};

/// Throws if a covariate is the head's size, and the subjects that lie in `subjects_folder` are of both kinds.
void refuse_mixed_head_sizes(const Files& files, const std::string& subjects_folder, const GroupDescriptor& group);

}  // namespace gyrus
