#include "cohort/slots.h"

#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "compute/allowed_threads.h"

namespace gyrus {
namespace {

/// What one reconstruction of a 1 mm head takes, with a margin.
constexpr double host_mb_per_job = 3500;
constexpr size_t gpu_bytes_per_job = size_t{3} << 30U;
/// A job keeps an H200 busy for a tenth of its time, and spends the rest on the host.
constexpr int most_jobs_per_gpu = 10;
constexpr int cores_per_job = 2;

/// Each GPU's name in CUDA_VISIBLE_DEVICES, once for each job that it has room for, taking the GPUs in turn.
std::vector<std::string> places_on_gpus(const Resources& resources) {
  const std::vector<std::string> names = split(resources.visible_gpus, ", ");
  std::vector<std::string> places;
  for (int round = 0; round < resources.jobs.value_or(most_jobs_per_gpu); ++round) {
    for (size_t gpu = 0; gpu < resources.gpus.size(); ++gpu) {
      if (round == 0 || resources.jobs || resources.gpus[gpu].memory_bytes >= (round + 1) * gpu_bytes_per_job)
        places.push_back(gpu < names.size() ? names[gpu] : std::to_string(gpu));
    }
  }
  return places;
}

}  // namespace

Resources machine_resources(bool with_gpus) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return {.gpus = with_gpus ? list_cuda_devices() : std::vector<CudaDeviceInfo>{},
          .visible_gpus = visible != nullptr ? visible : "",
          .cores = allowed_threads(),
          .memory_mb = 1e-6 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
}

std::vector<Slot> plan_slots(const Resources& resources, int session_count) {
  const std::vector<std::string> places = places_on_gpus(resources);
  int fitting = resources.cores / cores_per_job;
  if (!places.empty()) fitting = std::clamp<int>(fitting, resources.gpus.size(), places.size());
  fitting = std::min(fitting, static_cast<int>(resources.memory_mb / host_mb_per_job));
  const int jobs = std::clamp(resources.jobs.value_or(fitting), 1, session_count);
  std::vector<Slot> slots;
  for (int job = 0; job < jobs; ++job) {
    slots.push_back(places.empty() ? Slot{{"-threads", std::to_string(std::max(resources.cores / jobs, 1))}, {}}
                                   : Slot{{"-use-cuda"}, {"CUDA_VISIBLE_DEVICES=" + places[job]}});
  }
  return slots;
}

}  // namespace gyrus
