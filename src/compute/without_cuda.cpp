// Linked in place of cuda_device.cu into the programs that have no CUDA back end.
#include "base/error.h"
#include "compute/cuda_build.h"
#include "compute/device.h"

namespace gyrus {

bool has_cuda_back_end() { return false; }
std::optional<CudaBuild> cuda_build() { return {}; }
std::vector<CudaDeviceInfo> list_cuda_devices() { return {}; }
std::unique_ptr<Device> make_cuda_device() { throw Error("this program was built without CUDA"); }

}  // namespace gyrus
