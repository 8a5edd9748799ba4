#include "registration/likeness.h"

#include "registration/likeness_kernels.h"
#include "volume/filter.h"

namespace gyrus {

double correlation_within(const Image<float>& first, const Image<float>& second, const Mask& where) {
  const auto [count, sum_a, aa, sum_b, ab, bb] =
      sum(where.device(), where.count(), SumPairProducts{first, second, where});
  const double spreads = (count * aa - square(sum_a)) * (count * bb - square(sum_b));
  return spreads > 0 ? (count * ab - sum_a * sum_b) / std::sqrt(spreads) : 0;
}

double likeness_of_folds(const Image<float>& first, const Image<float>& second, const Mask& where) {
  const auto folds = [](const Image<float>& scan) {
    constexpr double finest_mm = 1.5, widest_mm = 3.5;
    Image<float> band = gaussian_blur(scan, finest_mm);
    launch(scan.device(), scan.count(), KeepBand{gaussian_blur(scan, widest_mm), band});
    return band;
  };
  return correlation_within(folds(first), folds(second), where);
}

}  // namespace gyrus
