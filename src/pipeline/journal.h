#pragma once

#include <mutex>
#include <set>

#include "pipeline/append_only_file.h"
#include "pipeline/plan.h"

namespace gyrus {

/// What recon-all has ever written in a subject's folder, and from what: scripts/gyrus-journal.tsv. A line is added
/// before its file gets its name, so after a kill every file of ours is still known, and the files say how far we came.
class Journal {
 public:
  struct Record {
    std::string path, digest, recipe;
    auto operator<=>(const Record&) const = default;
  };

  Journal(Files files, std::string subject_folder, bool on_cuda);

  /// Stands for all that decides the step's results: its words, its inputs' contents, our version and the back end.
  std::string recipe_of(const Step& step);
  /// Whether all its results are there as this recipe made them.
  bool is_up_to_date(const Step& step, const std::string& recipe);
  void note(const std::string& path, const Bytes& contents, const std::string& recipe);

  /// Whether a run wrote this file, whatever it holds now.
  bool knows(const std::string& path) const;
  /// Whether the file at `path` holds what a run once wrote under `written_path`.
  bool holds_ours(const std::string& path, const std::string& written_path);
  /// Empty if there is no such file.
  std::string digest_of(const std::string& path);
  /// The files to which this run has given new contents.
  std::vector<std::string> changed() const;
  /// Those that it has looked at, and that someone else has changed since a run wrote them.
  std::vector<std::string> edited();

  /// Leaves out lines that a full disk cut short.
  static std::set<Record> decode(std::string_view text);

 private:
  std::string relative(const std::string& path) const;

  Files files_;
  std::string folder_, path_;
  bool on_cuda_;
  mutable std::mutex mutex_;
  std::set<Record> records_;
  std::map<std::string, std::string> digests_;
  std::vector<std::string> changed_;
  std::optional<AppendOnlyFile> file_;
};

}  // namespace gyrus
