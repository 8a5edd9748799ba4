// The whole-brain figures at the top of FreeSurfer's tables.
#pragma once

#include "cli/command.h"
#include "stats/label_statistics.h"

namespace gyrus {

/// Reads each of a subject's files once, when a measure first needs it.
class BrainMeasures {
 public:
  /// `mask_path` defaults to the subject's brainmask.mgz.
  BrainMeasures(const Context& context, std::string subject_folder, std::optional<std::string> mask_path = {});

  /// The `# Measure` lines for blank-separated keys, such as "BrainSeg lhCortex".
  std::string lines(std::string_view keys);
  double value_of(const std::string& key);
  /// Reads the head's size for sTIV from this file.
  void use_head_size(const std::string& path);

 private:
  const Image<i32>& aseg();
  double volume_of(std::initializer_list<int> labels);
  double cortex_volume(const std::string& hemisphere);
  double mask_volume() const;
  double intracranial_volume() const;
  /// The line that says whether the head's size was measured, if the subject records that.
  std::string head_size_line() const;
  double surface_holes(const std::string& hemisphere) const;

  const Context& context_;
  std::string folder_, mask_path_;
  Image<i32> aseg_;
  LabelSummaries counts_;
  std::map<std::string, double> known_;
};

}  // namespace gyrus
