#include "pipeline/run_log.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <system_error>

#include "cli/command.h"
#include "io/path.h"

namespace gyrus {
namespace {

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%a %b %e %H:%M:%S %Z %Y", localtime_r(&now, &local))};
}

std::FILE* open_to_append(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "a");
  if (file == nullptr) throw Error("{}: cannot write it: {}", path, std::generic_category().message(errno));
  return file;
}

void append(std::FILE* file, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

void write_now(const std::string& path, std::string text) {
  const Files files;
  files.write(path, std::move(text));
  files.flush();
}

}  // namespace

SubjectLock::SubjectLock(std::string path, const std::string& contents)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw Error("{}: cannot write it: {}", path_, std::generic_category().message(errno));
  struct stat status{};
  const bool held = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // No links: the run before removed the file between our opening and locking it.
  if (held || fstat(descriptor_, &status) != 0 || status.st_nlink == 0) {
    close(descriptor_);
    throw Error("{}: another recon-all is working on this subject; wait for it to end", path_);
  }
  if (ftruncate(descriptor_, 0) == 0) dprintf(descriptor_, "%s", contents.c_str());
}

SubjectLock::~SubjectLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

RunLog::RunLog(Settings settings)
    : settings_(std::move(settings)),
      start_date_(date_now()),
      lock_(settings_.lock ? std::make_unique<SubjectLock>(
                                 script("IsRunning.lh+rh"),
                                 facts(format("HEMI lh rh\nDATE {}\nPROCESSID {}\n", start_date_, getpid())))
                           : nullptr),
      log_(open_to_append(script("recon-all.log", settings_.log_path)), std::fclose),
      status_(open_to_append(script("recon-all-status.log", settings_.status_path)), std::fclose),
      commands_(open_to_append(script("recon-all.cmd")), std::fclose),
      times_("stage\themisphere\tcommand\tstart_seconds\tseconds\n") {
  std::remove(script("recon-all.done", settings_.done_path).c_str());
  std::remove(script("recon-all.error").c_str());
  const std::string stamp = format("gyrus-{}\n", version());
  if (!Files().exists(script("build-stamp.txt"))) write_now(script("build-stamp.txt"), stamp);
  write_now(script("lastcall.build-stamp.txt"), stamp);
  write_now(script("recon-all.env"),
            facts(format("DATE {}\nSUBJECTS_DIR {}\nPROGRAM {}\nDEVICE {}\n", start_date_,
                         folder_of(settings_.subject_folder), program_path(), settings_.device)));
  append(log_.get(), format("{}\nrecon-all {}\ngyrus {} on {}\n", start_date_, shell_line(settings_.arguments),
                            version(), settings_.device));
  append(status_.get(), format("status file for recon-all\n{}\n", start_date_));
  append(commands_.get(),
         format("#---------------------------------\n# New invocation of recon-all {}\nexport SUBJECTS_DIR={}\n",
                start_date_, shell_line({folder_of(settings_.subject_folder)})));
}

std::string RunLog::script(const std::string& name, const std::string& chosen) const {
  return chosen.empty() ? settings_.subject_folder + "/scripts/" + name : chosen;
}

std::string RunLog::facts(const std::string& further) const {
  utsname system{};
  uname(&system);
  const char* user = std::getenv("USER");
  return format("------------------------------\nSUBJECT {}\n{}USER {}\nHOST {}\nPROCESSOR {}\nOS {}\n",
                file_name_of(settings_.subject_folder), further, user != nullptr ? user : std::to_string(getuid()),
                system.nodename, system.machine, system.sysname);
}

std::string RunLog::stage_started(const Step& step) {
  std::string line = format("#@# {} {}", step.full_title(), date_now());
  append(status_.get(), line + "\n");
  return line;
}

void RunLog::stage_ended(const Step& step, const std::string& line, const std::string& output, double started) {
  const std::string entry =
      format("#--------------------------------------------\n#@# {} {}\n{}\n", step.full_title(), date_now(), line);
  append(commands_.get(), entry);
  append(log_.get(), format("{}{}took {:.3f} s\n", entry, output, seconds() - started));
  times_ +=
      format("{}\t{}\t{}\t{:.3f}\t{:.3f}\n", step.title, step.hemisphere, step.words[0], started, seconds() - started);
}

std::string RunLog::close_with(const std::string& outcome) {
  std::string line = format("recon-all -s {} {} at {}", file_name_of(settings_.subject_folder), outcome, date_now());
  append(log_.get(), line + "\n");
  append(status_.get(), line + "\n");
  return line;
}

std::string RunLog::succeeded() {
  write_now(script("stage-times.tsv"), times_);
  write_now(
      script("recon-all.done", settings_.done_path),
      facts(format("START_TIME {}\nEND_TIME {}\nRUNTIME_HOURS {:.5f}\n", start_date_, date_now(), seconds() / 3600)) +
          format("VERSION gyrus-{}\nCMDPATH {}\nCMDARGS {}\n", version(), program_path(),
                 shell_line(settings_.arguments)));
  return close_with("finished without error");
}

std::string RunLog::failed(const std::string& line, const std::string& cause) {
  append(log_.get(), format("{}\nERROR: {}\n", line, cause));
  std::string closing = close_with("exited with ERRORS");
  write_now(script("recon-all.error"),
            facts(format("DATE {}\n", date_now())) + format("PWD {}\nCMD {}\n", absolute_path("."), line));
  // Scripts tell a failure by this content.
  write_now(script("recon-all.done", settings_.done_path), "1\n");
  return closing;
}

}  // namespace gyrus
