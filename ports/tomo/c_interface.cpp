// The functions of gyrus_tomo.h. No exception passes them.
#include <cstdio>

#include "base/error.h"
#include "tomo/tracker.h"

struct gyrus_tomo : gyrus::tomo::Tracker {
  using Tracker::Tracker;
};

namespace {

using namespace gyrus;

thread_local int last_status = GYRUS_TOMO_OK;
thread_local std::string last_message;

/// Never destroyed, as the CUDA runtime may be gone by then.
Device& device() {
  static Device& started = *(has_cuda_back_end() ? make_cuda_device() : make_cpu_device()).release();
  return started;
}

template <class Work>
int guarded(const char* function, const Work& work) {
  try {
    work();
    device().synchronize();  // the next call may come from another thread
    last_message.clear();
    return last_status = GYRUS_TOMO_OK;
  } catch (const std::exception& error) {
    last_message = format("{}: {}", function, error.what());
    std::fprintf(stderr, "%s\n", last_message.c_str());
    return last_status =
               dynamic_cast<const Error*>(&error) != nullptr ? GYRUS_TOMO_BAD_ARGUMENT : GYRUS_TOMO_DEVICE_FAILED;
  }
}

tomo::Tracker& opened(gyrus_tomo* tracker) {
  if (tracker == nullptr) throw Error("the tracker is not open");
  return *tracker;
}

}  // namespace

int gputrack_status_() { return last_status; }

void gputrack_message_(char* text, size_t length) {
  std::fill(text + last_message.copy(text, length), text + length, ' ');
}

void gputrack_self_(const int* direction, const int* nrep, float* yp, float* xp, int* turnnow, const int* sizeofarrays,
                    float* dphi, float* denergy, const float* c1, const float* c2, const float* dEbin,
                    const float* dtbin, const float* h, const float* hratio, const float* omegarev0, const float* phi0,
                    const float* phi12, const float* q, const float* tatturn, const float* VRF1, const float* VRF1dot,
                    const float* VRF2, const float* VRF2dot, const float* xorigin, const float* yat0, const int* /*p*/,
                    const int* dturns, const float* phiwrap, float* selfvolt, const int* vselfDimRow,
                    const int* vselfDimCol, const float* vself) {
  guarded("gputrack_self", [&] {
    const int profiles = std::min(*vselfDimRow, tomo::most_turns) + 1;
    const gyrus_tomo_machine machine{profiles, *dturns, *vselfDimCol, c1,       c2,      omegarev0, phi0, tatturn,
                                     vself,    *dEbin,  *dtbin,       *h,       *hratio, *phi12,    *q,   *VRF1,
                                     *VRF1dot, *VRF2,   *VRF2dot,     *xorigin, *yat0,   *phiwrap};
    const bool forward = *direction > 0;
    tomo::track_arrays(device(), machine, forward, *turnnow, *nrep, {*sizeofarrays, xp, yp, dphi, denergy, selfvolt});
    *turnnow += forward ? *nrep : -*nrep;
  });
}

int gyrus_tomo_open(const gyrus_tomo_machine* machine, int bins, gyrus_tomo** tracker) {
  *tracker = nullptr;
  return guarded(__func__, [&] { *tracker = new gyrus_tomo(device(), *machine, bins); });
}

void gyrus_tomo_close(gyrus_tomo* tracker) { delete tracker; }

int gyrus_tomo_set_particles(gyrus_tomo* tracker, int count, const float* xp, const float* yp, int profile) {
  return guarded(__func__, [&] { opened(tracker).set_particles(count, xp, yp, profile); });
}

int gyrus_tomo_get_particles(gyrus_tomo* tracker, int count, float* xp, float* yp) {
  return guarded(__func__, [&] { opened(tracker).get_particles(count, xp, yp); });
}

int gyrus_tomo_set_self_field(gyrus_tomo* tracker, int row, const float* volts) {
  return guarded(__func__, [&] { opened(tracker).set_self_field(row, volts); });
}

int gyrus_tomo_histogram(gyrus_tomo* tracker, int* counts) {
  return guarded(__func__, [&] { std::ranges::copy(opened(tracker).histogram(), counts); });
}

int gyrus_tomo_track(gyrus_tomo* tracker, int direction, int profiles, int* counts) {
  return guarded(__func__,
                 [&] { std::ranges::copy(opened(tracker).track(direction > 0, profiles, counts != nullptr), counts); });
}
