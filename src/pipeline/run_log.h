#pragma once

#include "gyrus/stopwatch.h"
#include "pipeline/append_only_file.h"
#include "pipeline/plan.h"

namespace gyrus {

std::string date_now();
std::string host_name();
/// The block that FreeSurfer's files in scripts/ start with, with `further` lines in it.
std::string run_facts(const std::string& subject_folder, const std::string& further);
/// Apart from the results, whose failure it must outlive.
void write_now(const std::string& path, std::string text);

/// The files that FreeSurfer keeps in a subject's scripts/ folder, and stage-times.tsv. For one thread at a time.
class RunLog {
 public:
  struct Settings {
    std::string subject_folder;
    std::vector<std::string> arguments;
    std::string device;
    /// Goes into the logs' names, as -lh does for a run on one hemisphere.
    std::string suffix;
    /// Goes after the names of the files that a run replaces, to spare FreeSurfer's own.
    std::string ending;
    /// Where these are empty, the usual files in scripts/.
    std::string log_path, status_path, done_path;
  };

  explicit RunLog(Settings settings);

  const std::string& subject_folder() const { return settings_.subject_folder; }
  double seconds() const { return watch_.seconds(); }
  /// Returns the status line.
  std::string stage_started(const Step& step, const std::string& line);
  void stage_ended(const Step& step, const std::string& line, const std::string& output, double started);
  void note(const std::string& text) const { log_.append(text + "\n"); }
  /// False if no stage has run but the closing ones, which leaves the times of the last run that did work.
  bool write_times() const;
  /// These return the closing line.
  std::string succeeded();
  std::string failed(const std::string& line, const std::string& cause);

 private:
  std::string script(const std::string& name, const std::string& chosen = {}) const;
  std::string replaced(const std::string& name, const std::string& chosen = {}) const;
  std::string facts(const std::string& further) const { return run_facts(settings_.subject_folder, further); }
  std::string closing_line(const std::string& outcome) const;

  Settings settings_;
  Stopwatch watch_;
  std::string start_date_;
  AppendOnlyFile log_, status_, commands_;
  std::string times_;
  bool worked_ = false;
};

/// Whether scripts/ shows that FreeSurfer's recon-all ran here last.
bool was_run_by_freesurfer(const std::string& subject_folder);

}  // namespace gyrus
