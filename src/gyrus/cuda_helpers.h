// Checked CUDA calls and timers, in place of the old SDK's CUTIL. Part of gyrus, Apache-2.0. Needs only C++11.
//
//   GYRUS_CUDA_CHECK(cudaMalloc(&data, bytes));   // CUDA_SAFE_CALL, cutilSafeCall
//   const gyrus::GpuTimer timer;                  // cutCreateTimer, cutStartTimer
//   scale<<<blocks, threads>>>(data);
//   GYRUS_CUDA_CHECK_LAUNCH("scale");             // CUT_CHECK_ERROR, cutilCheckMsg
//   const double seconds = timer.seconds();       // cutGetTimerValue
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "stopwatch.h"

/// Throws a gyrus::CudaError unless the call returns cudaSuccess.
#define GYRUS_CUDA_CHECK(...) ::gyrus::check_cuda((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// Throws if the last kernel could not start. A fault while it runs shows in the next call that waits for it.
#define GYRUS_CUDA_CHECK_LAUNCH(kernel_name) ::gyrus::check_cuda(cudaGetLastError(), kernel_name, __FILE__, __LINE__)

namespace gyrus {

/// Its message names the file, the line, the call and the error.
class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t status, const char* call, const char* file, int line)
      : std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + call + " failed with " +
                           cudaGetErrorName(status) + " (" + std::to_string(static_cast<int>(status)) +
                           "): " + cudaGetErrorString(status)),
        status_(status) {}

  cudaError_t status() const { return status_; }

 private:
  cudaError_t status_;
};

inline void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it too
  throw CudaError(status, call, file, line);
}

/// The GPU's own time for the work that a stream was given since the timer was made.
class GpuTimer {
 public:
  explicit GpuTimer(cudaStream_t stream = nullptr) : stream_(stream), start_(mark()) {}

  /// Waits for that work.
  double seconds() const {
    const Event stop = mark();
    GYRUS_CUDA_CHECK(cudaEventSynchronize(stop.get()));
    float milliseconds = 0;
    GYRUS_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop.get()));
    return 1e-3 * milliseconds;
  }

 private:
  using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

  Event mark() const {
    cudaEvent_t made = nullptr;
    GYRUS_CUDA_CHECK(cudaEventCreate(&made));
    Event event(made, cudaEventDestroy);
    GYRUS_CUDA_CHECK(cudaEventRecord(made, stream_));
    return event;
  }

  cudaStream_t stream_;
  Event start_;
};

}  // namespace gyrus
