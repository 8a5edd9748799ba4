// What `gyrus verify` compiles and runs: `verify PART` prints one line, and exits with 1 if the part fails.
// It keeps to C++11, so that toolkits from 7.0 on can compile it.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "gyrus/cuda_helpers.h"
#if WITH_CUBLAS
#include <cublas_v2.h>
#endif

namespace {

using Matrix = std::vector<float>;

// A block makes a square of the product. Each of its threads keeps a smaller square in registers.
constexpr int side = 16, per_thread = 4, tile = side * per_thread;

// Square matrices of any size, row after row.
__global__ void multiply(const float* a, const float* b, float* product, int size) {
  __shared__ float a_tile[tile][side + 1], b_tile[side][tile];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * tile, left = blockIdx.x * tile;
  const auto inside = [=](int row, int column) { return row < size && column < size; };
  float sums[per_thread][per_thread] = {};
  for (int start = 0; start < size; start += side) {
    for (int i = 0; i < tile; i += side) {
      a_tile[y + i][x] = inside(top + y + i, start + x) ? a[(top + y + i) * size + start + x] : 0;
      b_tile[y][x + i] = inside(start + y, left + x + i) ? b[(start + y) * size + left + x + i] : 0;
    }
    __syncthreads();
    for (int k = 0; k < side; ++k) {
      for (int i = 0; i < per_thread; ++i) {
        for (int j = 0; j < per_thread; ++j) sums[i][j] += a_tile[y + i * side][k] * b_tile[k][x + j * side];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < per_thread; ++i) {
    for (int j = 0; j < per_thread; ++j) {
      const int row = top + y + i * side, column = left + x + j * side;
      if (inside(row, column)) product[row * size + column] = sums[i][j];
    }
  }
}

using Memory = std::unique_ptr<float, cudaError_t (*)(void*)>;

Memory allocate(size_t bytes, bool on_host = false) {
  void* data = nullptr;
  if (on_host) {
    GYRUS_CUDA_CHECK(cudaMallocHost(&data, bytes));
  } else {
    GYRUS_CUDA_CHECK(cudaMalloc(&data, bytes));
  }
  return Memory(static_cast<float*>(data), on_host ? cudaFreeHost : cudaFree);
}

Matrix random_matrix(int size, unsigned seed) {
  std::mt19937 random(seed);
  Matrix values(size * size);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

class Product {
 public:
  explicit Product(int size) : size_(size) {
    GYRUS_CUDA_CHECK(cudaMemcpy(device_a_.get(), a_.data(), bytes_, cudaMemcpyHostToDevice));
    GYRUS_CUDA_CHECK(cudaMemcpy(device_b_.get(), b_.data(), bytes_, cudaMemcpyHostToDevice));
  }

  Matrix on_the_cpu() const {
    Matrix product(a_.size());
    for (int row = 0; row < size_; ++row) {
      for (int column = 0; column < size_; ++column) {
        double sum = 0;
        for (int k = 0; k < size_; ++k) sum += static_cast<double>(a_[row * size_ + k]) * b_[k * size_ + column];
        product[row * size_ + column] = static_cast<float>(sum);
      }
    }
    return product;
  }

  void launch() const {
    const unsigned tiles = (size_ + tile - 1) / tile;
    multiply<<<dim3(tiles, tiles), dim3(side, side)>>>(device_a_.get(), device_b_.get(), result_.get(), size_);
    GYRUS_CUDA_CHECK_LAUNCH("multiply");
  }

#if WITH_CUBLAS
  void launch(cublasHandle_t cublas) const {
    // cuBLAS goes by columns, so it is given B and A.
    const float one = 1, zero = 0;
    const cublasStatus_t status =
        cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, size_, size_, size_, &one, device_b_.get(), size_,
                    device_a_.get(), size_, &zero, result_.get(), size_);
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cublasSgemm failed with " + std::to_string(status));
  }
#endif

  // Leaves NaNs behind, so that the next product cannot pass by writing nothing.
  Matrix take_result() const {
    Matrix product(a_.size());
    GYRUS_CUDA_CHECK(cudaMemcpy(product.data(), result_.get(), bytes_, cudaMemcpyDeviceToHost));
    GYRUS_CUDA_CHECK(cudaMemset(result_.get(), 0xFF, bytes_));
    return product;
  }

  double teraflop() const { return 2e-12 * size_ * size_ * size_; }

 private:
  int size_;
  size_t bytes_ = sizeof(float) * size_ * size_;
  Matrix a_ = random_matrix(size_, 1), b_ = random_matrix(size_, 2);
  Memory device_a_ = allocate(bytes_), device_b_ = allocate(bytes_), result_ = allocate(bytes_);
};

// The largest difference, as a share of the largest value.
double checked_difference(const Matrix& found, const Matrix& expected) {
  double largest = 0, difference = 0;
  for (const float value : expected) largest = std::max<double>(largest, std::fabs(value));
  for (size_t i = 0; i < found.size(); ++i) {
    const double gap = std::fabs(found[i] - expected[i]) / largest;
    if (!(gap < 1e-4))
      throw std::runtime_error("a value is " + std::to_string(found[i]) + ", not " + std::to_string(expected[i]));
    difference = std::max(difference, gap);
  }
  return difference;
}

// The median, after a run that warms up.
template <class Work>
double seconds_for(const Work& work) {
  work();
  std::vector<double> times;
  while (times.size() < 7) {
    const gyrus::GpuTimer timer;
    work();
    times.push_back(timer.seconds());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

constexpr int checked_size = 333, timed_size = 4096;

// That the program gets here shows that the loader has found its libraries.
void start() { std::printf("runtime %d.%d\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

void check_against_the_cpu() {
  const Product product(checked_size);
  product.launch();
  const double difference = checked_difference(product.take_result(), product.on_the_cpu());
  cudaDeviceProp card;
  GYRUS_CUDA_CHECK(cudaGetDeviceProperties(&card, 0));
  std::printf("largest difference %.1g, on the %s\n", difference, card.name);
}

void measure_bandwidth() {
  constexpr size_t bytes = 256 << 20;
  const Memory host = allocate(bytes, true), first = allocate(bytes), second = allocate(bytes);
  const auto rate = [&](const Memory& to, const Memory& from) {
    return 1e-9 * bytes /
           seconds_for([&] { GYRUS_CUDA_CHECK(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDefault)); });
  };
  std::printf("%.1f GB/s to the card, %.1f back, %.0f read and written within it\n", rate(first, host),
              rate(host, first), 2 * rate(second, first));
}

void measure_speed() {
  const Product product(timed_size);
  std::printf("%.2f TFLOP/s in single precision\n", product.teraflop() / seconds_for([&] { product.launch(); }));
}

#if WITH_CUBLAS
void check_against_cublas() {
  const Product product(timed_size);
  product.launch();
  const Matrix ours = product.take_result();
  cublasHandle_t cublas = nullptr;
  const cublasStatus_t status = cublasCreate(&cublas);
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cublasCreate failed with " + std::to_string(status));
  const double seconds = seconds_for([&] { product.launch(cublas); });
  std::printf("largest difference %.1g; cuBLAS reaches %.2f TFLOP/s\n", checked_difference(ours, product.take_result()),
              product.teraflop() / seconds);
  cublasDestroy(cublas);
}
#endif

}  // namespace

int main(int count, char** words) try {
  const std::string part = count > 1 ? words[1] : "start";
  if (part == "start") start();
  if (part == "cpu") check_against_the_cpu();
  if (part == "bandwidth") measure_bandwidth();
  if (part == "speed") measure_speed();
#if WITH_CUBLAS
  if (part == "cublas") check_against_cublas();
#endif
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
