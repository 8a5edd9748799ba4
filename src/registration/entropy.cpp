#include "registration/entropy.h"

#include "registration/entropy_kernels.h"
#include "volume/filter.h"

namespace gyrus {

Image<float> local_entropy(const Image<float>& scan) {
  constexpr int bins = 16;
  constexpr float last_bin = bins - 1;
  constexpr double sigma_mm = 2;
  Device& device = scan.device();
  const float top = histogram(device, scan, value_range(device, scan), 4096).quantile(0.999);
  Image<float> shares(device, scan.geometry);
  Image<float> entropy(device, scan.geometry, 0.F);
  for (int bin = 0; bin < bins && top > 0; ++bin) {
    launch(device, scan.count(), ShareOfBin{scan, last_bin / top, static_cast<float>(bin), last_bin, shares});
    launch(device, scan.count(), AddEntropyTerm{gaussian_blur(shares, sigma_mm), entropy});
  }
  return entropy;
}

}  // namespace gyrus
