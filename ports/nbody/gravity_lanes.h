// SumField's loop on the CPU: one target in each SIMD lane, and one source at a time.
#pragma once

#include "nbody/gravity_kernels.h"

namespace gyrus::nbody {

template <class Kernel>
class LaneGroup {
  using Real = typename Kernel::Real;
  static constexpr int batch = 16;

 public:
  static constexpr int lanes = 16;
  using Lanes = std::array<Real, lanes>;
  using Sums = std::array<Lanes, Kernel::components>;

  /// Lanes past `end` repeat the last target, so that every body meets the same code.
  LaneGroup(const Kernel& kernel, int first, int end) : kernel_(kernel), first_(first) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Vector3<Real> target = kernel.bodies[std::min(first + lane, end - 1)].position;
      x_[lane] = target.x;
      y_[lane] = target.y;
      z_[lane] = target.z;
    }
  }

  Sums sum_sources(int begin, int end) const {
    Sums totals{};
    for (int start = begin; start < end; start += tile_size) {
      Sums sums{};
      const int stop = std::min(start + tile_size, end);
      for (int source = start; source < stop; source += batch) {
        const int count = std::min(batch, stop - source);
        const bool holds_targets = source < first_ + lanes && first_ < source + count;
        holds_targets ? add_batch<true>(source, count, sums) : add_batch<false>(source, count, sums);
      }
      for (int c = 0; c < Kernel::components; ++c) {
        for (int lane = 0; lane < lanes; ++lane) totals[c][lane] += sums[c][lane];
      }
    }
    return totals;
  }

 private:
  /// The roots of a few sources come first, or the core would wait for each in turn.
  template <bool HoldsTargets>
  void add_batch(int start, int count, Sums& sums) const {
    const auto is_itself = [&](int k, int lane) { return HoldsTargets && start + k == first_ + lane; };
    const auto gap = [&](int k, int lane) {
      return kernel_.bodies[start + k].position - Vector3<Real>{x_[lane], y_[lane], z_[lane]};
    };
    alignas(64) std::array<Lanes, batch> squared;
    alignas(64) std::array<std::array<float, lanes>, batch> inverse;
    for (int k = 0; k < count; ++k) {
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        squared[k][lane] = kernel_.squared_distance(gap(k, lane), is_itself(k, lane));
        inverse[k][lane] = static_cast<float>(rough_inverse_root(squared[k][lane]));
      }
    }
    for (int k = 0; k < count; ++k) {
      const Real mass = kernel_.bodies[start + k].mass;
#pragma GCC unroll 1
#pragma GCC ivdep
      for (int lane = 0; lane < lanes; ++lane) {
        typename Kernel::Value value;
        for (int c = 0; c < Kernel::components; ++c) value[c] = sums[c][lane];
        Kernel::add((is_itself(k, lane) ? 0 : mass) * Kernel::falloff(squared[k][lane], inverse[k][lane]), gap(k, lane),
                    value);
        for (int c = 0; c < Kernel::components; ++c) sums[c][lane] = value[c];
      }
    }
  }

  const Kernel& kernel_;
  int first_;
  alignas(64) Lanes x_, y_, z_;
};

template <class Kernel>
void sum_in_lanes(const Kernel& kernel, int begin, int end) {
  constexpr int lanes = LaneGroup<Kernel>::lanes;
  for (int first = begin; first < end; first += lanes) {
    const LaneGroup<Kernel> group(kernel, first, end);
    for (int slice = 0; slice < kernel.slices; ++slice) {
      const auto totals = group.sum_sources(kernel.slice_start(slice), kernel.slice_start(slice + 1));
      for (int c = 0; c < Kernel::components; ++c)
        std::copy_n(totals[c].begin(), std::min(lanes, end - first), &kernel.result(slice, c, first));
    }
  }
}

}  // namespace gyrus::nbody
