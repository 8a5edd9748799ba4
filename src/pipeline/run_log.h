#pragma once

#include <cstdio>
#include <memory>

#include "gyrus/stopwatch.h"
#include "io/files.h"
#include "pipeline/plan.h"

namespace gyrus {

/// Keeps two runs off one subject. The system frees the lock of a dead process, so a file left behind is harmless.
class SubjectLock {
 public:
  SubjectLock(std::string path, const std::string& contents);
  SubjectLock(const SubjectLock&) = delete;
  SubjectLock& operator=(const SubjectLock&) = delete;
  ~SubjectLock();

 private:
  std::string path_;
  int descriptor_;
};

/// The files that FreeSurfer keeps in a subject's scripts/ folder, and stage-times.tsv. For one thread at a time.
class RunLog {
 public:
  struct Settings {
    std::string subject_folder;
    std::vector<std::string> arguments;
    std::string device;
    bool lock = true;
    /// Where these are empty, the usual files in scripts/.
    std::string log_path, status_path, done_path;
  };

  explicit RunLog(Settings settings);

  const std::string& subject_folder() const { return settings_.subject_folder; }
  double seconds() const { return watch_.seconds(); }
  /// Returns the status line.
  std::string stage_started(const Step& step);
  void stage_ended(const Step& step, const std::string& line, const std::string& output, double started);
  /// These return the closing line.
  std::string succeeded();
  std::string failed(const std::string& line, const std::string& cause);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  std::string script(const std::string& name, const std::string& chosen = {}) const;
  std::string facts(const std::string& further) const;
  std::string close_with(const std::string& outcome);

  Settings settings_;
  Stopwatch watch_;
  std::string start_date_;
  std::unique_ptr<SubjectLock> lock_;
  File log_, status_, commands_;
  std::string times_;
};

}  // namespace gyrus
