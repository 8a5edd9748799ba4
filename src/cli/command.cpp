#include "cli/command.h"

#include <algorithm>
#include <filesystem>

#include "cli/installation.h"

namespace gyrus {

std::string Context::subjects_folder(const std::optional<std::string>& flag_value) const {
  std::string folder = flag_value.value_or(default_subjects_folder);
  if (folder.empty()) throw Error("the subjects folder is not known; set SUBJECTS_DIR");
  return folder;
}

std::string Context::subject_folder(const std::string& subject, const std::optional<std::string>& flag_value) const {
  const std::string subjects = flag_value.value_or(default_subjects_folder);
  if (subject == "fsaverage" && (subjects.empty() || !std::filesystem::is_directory(subjects + "/fsaverage")))
    return installed_fsaverage();
  std::string folder = subjects_folder(flag_value) + "/" + subject;
  if (!std::filesystem::is_directory(folder))
    throw Error("{}: there is no such subject; check the name and SUBJECTS_DIR", folder);
  return folder;
}

Syntax full_syntax(const Command& command) {
  // These come last, so a command's own use of a name wins.
  Syntax syntax = command.syntax;
  syntax.options.insert(syntax.options.end(),
                        {
                            option("--threads|-threads|-openmp|--nthreads", "N",
                                   "CPU threads (OMP_NUM_THREADS, or all cores that the job is allowed)"),
                            option("-rusage", "FILE", "Write the time and memory used"),
                            flag("--profile", "Print time and bytes by stage and kernel, and write a trace"),
                            option("--profile-trace", "FILE", "The same, with the trace in FILE (COMMAND.trace.json)"),
                            flag("--version|-version|--all-info|-all-info", "Print the version"),
                            flag("--help|-help", "Print this help"),
                        });
  return syntax;
}

std::string version() { return GYRUS_VERSION; }

}  // namespace gyrus
