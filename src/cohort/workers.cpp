#include "cohort/workers.h"

#include <sched.h>
#include <unistd.h>

#include <future>
#include <mutex>

#include "cli/installation.h"
#include "gyrus/stopwatch.h"
#include "io/process.h"

namespace gyrus {
namespace {

/// What one reconstruction of a 1 mm head takes, with a margin.
constexpr double host_mb_per_job = 3500;
constexpr size_t gpu_bytes_per_job = size_t{3} << 30U;
/// One job leaves the GPU idle while it works on the host.
constexpr int most_jobs_per_gpu = 4;
constexpr int cores_per_gpu_job = 2;
constexpr int cores_per_cpu_job = 2;

/// A place for one job at a time.
struct Slot {
  std::vector<std::string> flags, environment;
};

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Each GPU's name in CUDA_VISIBLE_DEVICES, once for each job that it has room for, taking the GPUs in turn.
std::vector<std::string> places_on(const std::vector<CudaDeviceInfo>& gpus, std::optional<int> jobs) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::vector<std::string> names = split(visible != nullptr ? visible : "", ", ");
  std::vector<std::string> places;
  for (int round = 0; round < jobs.value_or(most_jobs_per_gpu); ++round) {
    for (size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      if (round == 0 || jobs || gpus[gpu].memory_bytes >= (round + 1) * gpu_bytes_per_job)
        places.push_back(gpu < names.size() ? names[gpu] : std::to_string(gpu));
    }
  }
  return places;
}

std::vector<Slot> plan_slots(const Context& context, const Resources& resources, int session_count) {
  const auto gpus = resources.use_gpus ? list_cuda_devices() : std::vector<CudaDeviceInfo>{};
  const std::vector<std::string> places = places_on(gpus, resources.jobs);
  const int cores = resources.cores.value_or(usable_cores());
  const double memory_mb = resources.memory_mb.value_or(1e-6 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const int by_cores =
      gpus.empty() ? cores / cores_per_cpu_job : std::clamp<int>(cores / cores_per_gpu_job, gpus.size(), places.size());
  const int fitting = std::min(by_cores, static_cast<int>(memory_mb / host_mb_per_job));
  const int jobs = std::clamp(resources.jobs.value_or(fitting), 1, session_count);
  std::vector<Slot> slots;
  for (int job = 0; job < jobs; ++job) {
    slots.push_back(gpus.empty() ? Slot{{"-threads", std::to_string(std::max(cores / jobs, 1))}, {}}
                                 : Slot{{"-use-cuda"}, {"CUDA_VISIBLE_DEVICES=" + places[job]}});
  }
  if (gpus.empty() && resources.use_gpus) context.print("No usable GPU was found, so the CPU is used.");
  context.print("Sessions: {}, {} at a time on {}.", session_count, jobs,
                gpus.empty() ? format("{} cores", cores) : format("{} x {}", gpus.size(), gpus[0].name));
  return slots;
}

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
  std::vector<std::future<void>> workers;
  for (const Slot& slot : plan_slots(context, resources, static_cast<int>(sessions.size())))
    workers.push_back(std::async(std::launch::async, work, slot));
  for (auto& worker : workers) worker.get();
  std::ranges::sort(failed);
  return failed;
}

}  // namespace gyrus
