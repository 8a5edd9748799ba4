#include <nvtx3/nvToolsExt.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <stdexcept>

#include "compute/buffer.h"
#include "compute/cuda_build.h"
#include "gyrus/cuda_helpers.h"

namespace gyrus {
namespace {

constexpr int adding_threads = 256;

__global__ void add_partials(const double* partials, int length, double* totals) {
  __shared__ double shares[adding_threads];
  double share = 0;
  for (int i = threadIdx.x; i < length; i += adding_threads) share += partials[blockIdx.x * length + i];
  shares[threadIdx.x] = share;
  for (int step = adding_threads / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) shares[threadIdx.x] += shares[threadIdx.x + step];
  }
  if (threadIdx.x == 0) totals[blockIdx.x] = shares[0];
}

/// Room for the largest sum, taken once per thread: a recorded graph keeps pointing at it.
struct PartialSums {
  static constexpr int capacity = most_sums * cuda::most_summing_blocks * (cuda::block_size / cuda::warp_size);
  double* memory = nullptr;

  PartialSums() { GYRUS_CUDA_CHECK(cudaMallocAsync(&memory, capacity * sizeof(double), cudaStreamPerThread)); }
  ~PartialSums() { cudaFreeAsync(memory, cudaStreamPerThread); }
};

class CudaDevice : public Device {
 public:
  CudaDevice() {
    GYRUS_CUDA_CHECK(cudaSetDevice(0));
    // Freed memory stays in the pool: getting it from the driver again takes milliseconds.
    cudaMemPool_t pool = nullptr;
    u64 keep_all = ~u64{0};
    GYRUS_CUDA_CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
    GYRUS_CUDA_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
  }

  std::string name() const override { return list_cuda_devices().at(0).name; }
  bool is_gpu() const override { return true; }
  int useful_tasks() const override { return 8; }
  void begin_range(const std::string& name) override { nvtxRangePushA(name.c_str()); }
  void end_range() noexcept override { nvtxRangePop(); }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    try {
      GYRUS_CUDA_CHECK(cudaMallocAsync(&memory, bytes, cudaStreamPerThread));
    } catch (const CudaError& error) {
      if (error.status() != cudaErrorMemoryAllocation) throw;
      throw std::runtime_error("the GPU is out of memory; stop other jobs on it, or run the command without CUDA");
    }
    return memory;
  }

  void release(void* memory) noexcept override { cudaFreeAsync(memory, cudaStreamPerThread); }

  // From pageable memory the call returns once the bytes are staged, so the caller may free them.
  void upload(void* to, const void* from, size_t bytes) override {
    GYRUS_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread));
  }

  void download(void* to, const void* from, size_t bytes) override {
    // A copy to pageable memory holds a lock in the driver while it waits, which would stall the other threads.
    synchronize();
    GYRUS_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread));
    synchronize();
  }

  void copy(void* to, const void* from, size_t bytes) override {
    GYRUS_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cudaStreamPerThread));
  }

  void synchronize() override { GYRUS_CUDA_CHECK(cudaStreamSynchronize(cudaStreamPerThread)); }

  void exclusive_scan(const i32* values, i32* before, int count) override {
    with_scratch([&](void* scratch, size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, before, count, cudaStreamPerThread);
    });
  }

  void stable_sort(u64* keys, i32* values, int count, int key_bits) override {
    Buffer<u64> sorted_keys(*this, count);
    Buffer<i32> sorted_values(*this, count);
    with_scratch([&](void* scratch, size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys.view().data(), values,
                                             sorted_values.view().data(), count, 0, key_bits, cudaStreamPerThread);
    });
    copy(keys, sorted_keys.view().data(), count * sizeof(u64));
    copy(values, sorted_values.view().data(), count * sizeof(i32));
  }

 protected:
  void run(const Launch& launch) override {
    if (launch.record->launch_on_cuda == nullptr) {
      throw std::logic_error(std::string(launch.record->name) + " is not in a *_kernels.h file");
    }
    if (launch.count() <= 0) {
      GYRUS_CUDA_CHECK(cudaMemsetAsync(launch.totals, 0, launch.sums * sizeof(double), cudaStreamPerThread));
      return;
    }
    launch.record->launch_on_cuda(launch.kernel, launch.extent, launch.totals);
    GYRUS_CUDA_CHECK_LAUNCH(launch.record->name);
  }

  std::function<void()> make_replay(const Launches& launches) override {
    cuda::partial_sums(0);  // allocated now, or the graph would own it
    cudaGraph_t graph = nullptr;
    GYRUS_CUDA_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    for (const Launch& launch : *launches) run(launch);
    GYRUS_CUDA_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    const std::shared_ptr<CUgraph_st> owned_graph(graph, cudaGraphDestroy);
    cudaGraphExec_t ready = nullptr;
    GYRUS_CUDA_CHECK(cudaGraphInstantiate(&ready, graph, 0));
    return [owned = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
      require_not_recording();
      GYRUS_CUDA_CHECK(cudaGraphLaunch(owned.get(), cudaStreamPerThread));
    };
  }

 private:
  /// CUB's calls are made twice: the first only tells how much scratch memory the second needs.
  template <class Call>
  void with_scratch(const Call& call) {
    size_t bytes = 0;
    GYRUS_CUDA_CHECK(call(nullptr, bytes));
    Buffer<u8> scratch(*this, static_cast<i64>(bytes) + 1);
    GYRUS_CUDA_CHECK(call(scratch.view().data(), bytes));
  }
};

}  // namespace

double* cuda::partial_sums(int count) {
  thread_local const PartialSums sums;
  if (count > PartialSums::capacity) throw std::logic_error("too many partial sums");
  return sums.memory;
}

void cuda::add_partial_sums(const double* partials, int length, int sums, double* totals) {
  add_partials<<<sums, adding_threads, 0, cudaStreamPerThread>>>(partials, length, totals);
}

bool has_cuda_back_end() { return true; }

std::optional<CudaBuild> cuda_build() {
  CudaBuild build{CUDART_VERSION, {__CUDA_ARCH_LIST__}, GYRUS_EMBEDS_PTX};
  for (int& architecture : build.architectures) architecture /= 10;
  return build;
}

std::vector<CudaDeviceInfo> list_cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  std::vector<CudaDeviceInfo> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp card{};
    GYRUS_CUDA_CHECK(cudaGetDeviceProperties(&card, index));
    devices.push_back({card.name, card.major, card.minor, card.multiProcessorCount, card.totalGlobalMem});
  }
  return devices;
}

std::unique_ptr<Device> make_cuda_device() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return std::make_unique<CudaDevice>();
  // Without any driver the runtime only complains that the driver is too old.
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  throw std::runtime_error(std::string("no usable GPU (") +
                           (driver_version == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)) +
                           "; gyrus doctor tells the fix)");
}

}  // namespace gyrus
