// Keeps recon-all from replacing what it did not write: users' edits, and FreeSurfer's results.
#pragma once

#include "pipeline/journal.h"

namespace gyrus {

/// The flags that discard edits.
std::vector<Option> edit_options();

/// The files that users have edited in a subject's folder, over one run.
class Edits {
 public:
  Edits(const Arguments& arguments, const Context& context, std::string subject_folder);

  /// Whether a file that users may add, such as tmp/control.dat, is there and is to be used.
  bool has(const std::string& name) const;

  /// Where a step would overwrite an edited file, has the edits carried over to the new result, or else drops the step.
  void protect(std::vector<Step>& steps, Journal& journal);
  /// Throws if a step would replace some other file that no run of ours wrote.
  void refuse_to_replace_others(const std::vector<Step>& steps, Journal& journal) const;

  /// Moves the files that the -clean flags name to trash/.
  void before_run() const;
  /// For when the results are on disk.
  void after_run() const;

 private:
  void protect_one(const std::string& name, const std::string& automatic, const std::string& clean_flag,
                   std::vector<Step>& steps, Journal& journal);
  bool is_cleaned(const std::string& flag) const { return arguments_.has("-clean") || arguments_.has(flag); }

  const Arguments& arguments_;
  const Context& context_;
  std::string folder_;
  std::vector<std::string> to_trash_, carried_, spent_;
};

}  // namespace gyrus
