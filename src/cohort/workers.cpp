#include "cohort/workers.h"

#include <future>
#include <mutex>

#include "cli/installation.h"
#include "gyrus/stopwatch.h"
#include "io/process.h"

namespace gyrus {
namespace {

/// Returns the failed checks. The rest of the output is in the subject's log.
std::vector<std::string> reconstruct(const Session& session, const std::string& subjects_folder,
                                     std::vector<std::string> words, const Slot& slot) {
  if (!session.problem.empty()) throw Error("{}", session.problem);
  words.insert(words.begin(), {installed_path("bin/gyrus"), "recon-all", "-sd", subjects_folder});
  // A scan that failed at the start may since have been replaced, and left nothing to keep.
  const std::string folder = subjects_folder + "/" + session.subject();
  if (Files().exists(folder + "/scripts/recon-all.error") && !Files().exists(folder + "/mri/brainmask.mgz"))
    words.emplace_back("-force");
  words.insert(words.end(), slot.flags.begin(), slot.flags.end());
  words.insert(words.end(), {"-s", session.subject()});
  for (const std::string& scan : session.scans) words.insert(words.end(), {"-i", scan});
  const auto result = run_process(words, slot.environment);
  if (!result) throw Error("{} cannot be started", words[0]);
  if (result->status > 128) throw Error("signal {} ended it; it may have run out of memory", result->status - 128);
  std::vector<std::string> lines = split(result->output, "\n");
  if (result->status != 0) throw Error("{}", lines.empty() ? "it gave no reason" : lines.back());
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("QUALITY CHECK FAILED"); });
  return lines;
}

}  // namespace

std::vector<std::string> reconstruct_sessions(const Context& context, const std::vector<Session>& sessions,
                                              const std::string& subjects_folder, const std::vector<std::string>& flags,
                                              const Resources& resources) {
  std::atomic<size_t> started = 0;
  std::mutex mutex;
  size_t ended = 0;
  std::vector<std::string> failed;
  const auto work = [&](const Slot& slot) {
    for (size_t index = started++; index < sessions.size(); index = started++) {
      const std::string subject = sessions[index].subject();
      const Stopwatch watch;
      try {
        const auto failed_checks = reconstruct(sessions[index], subjects_folder, flags, slot);
        const std::scoped_lock lock(mutex);
        context.print("[{}/{}] {}: done in {:.1f} s", ++ended, sessions.size(), subject, watch.seconds());
        for (const std::string& line : failed_checks) context.warn("{}", line);
      } catch (const Error& error) {
        const std::scoped_lock lock(mutex);
        failed.push_back(subject);
        context.warn("[{}/{}] {} failed: {}", ++ended, sessions.size(), subject, error.what());
      }
    }
  };
  const std::vector<Slot> slots = plan_slots(resources, static_cast<int>(sessions.size()));
  const auto& gpus = resources.gpus;
  context.print("Sessions: {}, {} at a time on {}.", sessions.size(), slots.size(),
                gpus.empty() ? format("{} cores", resources.cores) : format("{} x {}", gpus.size(), gpus[0].name));
  std::vector<std::future<void>> workers;
  for (const Slot& slot : slots) workers.push_back(std::async(std::launch::async, work, slot));
  for (auto& worker : workers) worker.get();
  std::ranges::sort(failed);
  return failed;
}

}  // namespace gyrus
