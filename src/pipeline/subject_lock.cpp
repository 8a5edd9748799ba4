#include "pipeline/subject_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "io/path.h"
#include "io/text_lines.h"
#include "pipeline/run_log.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;

/// In a sign whose writer also held the system's lock.
constexpr std::string_view held_lock_key = "LOCKFILE";

bool is_alive(int process) { return process > 0 && (kill(process, 0) == 0 || errno == EPERM); }

/// Removes a sign that its run left behind, and throws if that run may still live.
void clear_sign(const std::string& path, bool have_lock) {
  if (!Files().exists(path)) return;
  std::map<std::string, std::string, std::less<>> facts;
  for (const TextLine& line : text_lines(*Files().read(path))) facts[line.words[0]] = line.words.back();
  if (!(have_lock && facts.contains(held_lock_key))) {
    const auto process = parse_integer(facts["PROCESSID"]);
    if (process && facts.contains("HOST") && facts["HOST"] != host_name())
      throw Error("{}: a recon-all on {} may be working on this subject; if it has ended, remove this file", path,
                  facts["HOST"]);
    if (process && is_alive(*process))
      throw Error("{}: another recon-all (process {}) is working on this subject; wait for it to end", path, *process);
  }
  std::remove(path.c_str());
}

}  // namespace

SubjectLock::SubjectLock(const std::string& subject_folder, const std::string& hemispheres)
    : sign_(format("{}/scripts/IsRunning.{}", subject_folder, hemispheres)) {
  make_folders(folder_of(sign_));
  const std::string path = subject_folder + "/scripts/.gyrus-lock";
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw cannot_write(path);
  try {
    // A byte for each hemisphere. Some cluster file systems have no locks, which leaves the signs alone.
    const bool both = hemispheres == "lh+rh";
    const struct flock range{
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = hemispheres == "rh" ? 1 : 0, .l_len = both ? 2 : 1};
    const bool have_lock = fcntl(descriptor_, F_OFD_SETLK, &range) == 0;
    if (!have_lock && (errno == EAGAIN || errno == EACCES))
      throw Error("{}: another recon-all is working on this subject; wait for it to end", subject_folder);
    for (const std::string& other : split(both ? "lh rh lh+rh" : hemispheres + " lh+rh"))
      clear_sign(format("{}/IsRunning.{}", folder_of(sign_), other), have_lock);
    const std::string held = have_lock ? format("{} {}\n", held_lock_key, file_name_of(path)) : "";
    write_now(sign_, run_facts(subject_folder, format("HEMI {}\nDATE {}\nPROCESSID {}\n{}",
                                                      replace_all(hemispheres, "+", " "), date_now(), getpid(), held)));
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

SubjectLock::~SubjectLock() {
  unlink(sign_.c_str());
  close(descriptor_);
}

void remove_abandoned_files(const std::string& subject_folder) {
  std::error_code ignored;
  for (const auto& entry :
       fs::recursive_directory_iterator(subject_folder, fs::directory_options::skip_permission_denied)) {
    // As Files names them: .gyrus-PROCESS-NUMBER.tmp
    const auto parts = split(entry.path().filename().string(), "-");
    if (parts.size() == 3 && parts[0] == ".gyrus" && parts[2].ends_with(".tmp") &&
        !is_alive(parse_integer(parts[1]).value_or(0)))
      fs::remove(entry.path(), ignored);
  }
}

}  // namespace gyrus
