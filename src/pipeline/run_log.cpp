#include "pipeline/run_log.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <ctime>

namespace gyrus {
namespace {

utsname this_system() {
  utsname system{};
  uname(&system);
  return system;
}

std::string entry_of(const Step& step, const std::string& line) {
  return format("#--------------------------------------------\n#@# {} {}\n{}\n", step.full_title(), date_now(), line);
}

}  // namespace

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a %b %e %H:%M:%S %Z %Y", localtime_r(&now, &local))};
}

std::string host_name() { return this_system().nodename; }

std::string run_facts(const std::string& subject_folder, const std::string& further) {
  const utsname system = this_system();
  const char* user = std::getenv("USER");
  return format("------------------------------\nSUBJECT {}\n{}USER {}\nHOST {}\nPROCESSOR {}\nOS {}\n",
                file_name_of(subject_folder), further, user != nullptr ? user : std::to_string(getuid()),
                system.nodename, system.machine, system.sysname);
}

void write_now(const std::string& path, std::string text) {
  const Files files;
  files.write(path, std::move(text));
  files.flush();
}

bool was_run_by_freesurfer(const std::string& subject_folder) {
  const Files files;
  for (const char* name : {"lastcall.build-stamp.txt", "build-stamp.txt"}) {
    const std::string path = format("{}/scripts/{}", subject_folder, name);
    if (files.exists(path)) return !files.read(path)->starts_with("gyrus");
  }
  return files.exists(subject_folder + "/scripts/recon-all.done");
}

RunLog::RunLog(Settings settings)
    : settings_(std::move(settings)),
      start_date_(date_now()),
      log_(script("recon-all" + settings_.suffix + ".log", settings_.log_path)),
      status_(script("recon-all-status" + settings_.suffix + ".log", settings_.status_path)),
      commands_(script("recon-all" + settings_.suffix + ".cmd")) {
  std::remove(replaced("recon-all.done", settings_.done_path).c_str());
  std::remove(replaced("recon-all.error").c_str());
  const std::string stamp = format("gyrus-{}\n", version());
  if (!Files().exists(replaced("build-stamp.txt"))) write_now(replaced("build-stamp.txt"), stamp);
  write_now(replaced("lastcall.build-stamp.txt"), stamp);
  write_now(replaced("recon-all.env"),
            facts(format("DATE {}\nSUBJECTS_DIR {}\nPROGRAM {}\nDEVICE {}\n", start_date_,
                         folder_of(settings_.subject_folder), program_path(), settings_.device)));
  log_.append(format("{}\nrecon-all {}\ngyrus {} on {}\n", start_date_, shell_line(settings_.arguments), version(),
                     settings_.device));
  status_.append(format("status file for recon-all\n{}\n", start_date_));
  commands_.append(
      format("#---------------------------------\n# New invocation of recon-all {}\nexport SUBJECTS_DIR={}\n",
             start_date_, shell_line({folder_of(settings_.subject_folder)})));
}

std::string RunLog::script(const std::string& name, const std::string& chosen) const {
  return chosen.empty() ? settings_.subject_folder + "/scripts/" + name : chosen;
}

std::string RunLog::replaced(const std::string& name, const std::string& chosen) const {
  return script(name + settings_.ending, chosen);
}

std::string RunLog::stage_started(const Step& step, const std::string& line) {
  std::string status = format("#@# {} {}", step.full_title(), date_now());
  status_.append(status + "\n");
  commands_.append(entry_of(step, line));
  return status;
}

void RunLog::stage_ended(const Step& step, const std::string& line, const std::string& output, double started) {
  log_.append(format("{}{}took {:.3f} s\n", entry_of(step, line), output, seconds() - started));
  worked_ = worked_ || step.part != Stage::closing;
  times_ +=
      format("{}\t{}\t{}\t{:.3f}\t{:.3f}\n", step.title, step.hemisphere, step.words[0], started, seconds() - started);
}

std::string RunLog::closing_line(const std::string& outcome) const {
  return format("recon-all -s {} {} at {}", file_name_of(settings_.subject_folder), outcome, date_now());
}

bool RunLog::write_times() const {
  if (!worked_) return false;
  write_now(replaced("stage-times" + settings_.suffix + ".tsv"),
            "stage\themisphere\tcommand\tstart_seconds\tseconds\n" + times_);
  return true;
}

std::string RunLog::succeeded() {
  write_now(
      replaced("recon-all.done", settings_.done_path),
      facts(format("START_TIME {}\nEND_TIME {}\nRUNTIME_HOURS {:.5f}\n", start_date_, date_now(), seconds() / 3600)) +
          format("VERSION gyrus-{}\nCMDPATH {}\nCMDARGS {}\n", version(), program_path(),
                 shell_line(settings_.arguments)));
  std::string closing = closing_line("finished without error");
  log_.append(closing + "\n");
  status_.append(closing + "\n");
  return closing;
}

std::string RunLog::failed(const std::string& line, const std::string& cause) {
  std::string closing = closing_line("exited with ERRORS");
  try {
    // Scripts tell a failure by this content.
    write_now(replaced("recon-all.done", settings_.done_path), "1\n");
    write_now(replaced("recon-all.error"),
              facts(format("DATE {}\n", date_now())) + format("PWD {}\nCMD {}\n", absolute_path("."), line));
    status_.append(closing + "\n");
    log_.append(format("{}\nERROR: {}\n{}\n", line, cause, closing));
  } catch (const Error&) {
    // On a full disk the first failure is the one to tell.
    return closing + ", which the logs could not record";
  }
  return closing;
}

}  // namespace gyrus
