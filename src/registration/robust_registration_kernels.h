#pragma once

#include "compute/random.h"
#include "registration/normal_equations.h"
#include "volume/grid.h"

namespace gyrus {

/// One of the two scans, as seen from the halfway space.
struct HalfwayView {
  Grid<const float> image;
  Affine to_voxels;
  float gain;

  /// Away from the border, where the blur has seen past the edge.
  GYRUS_HD bool covers(Vec3 place) const {
    const Int3 low = floor_to_int(to_voxels(place));
    return image.contains(low - Int3{1, 1, 1}) && image.contains(low + Int3{2, 2, 2});
  }
  GYRUS_HD float value(Vec3 place) const { return gain * image.linear(to_voxels(place)); }
  GYRUS_HD float value(Vec3 place, Vec3& gradient) const {
    const float found = image.linear(to_voxels(place), gradient);
    gradient = to_voxels.transposed_linear(gradient) * gain;
    return gain * found;
  }
};

/// Each point of a lattice is moved at random within its cell. Interpolation errors then average out, instead of
/// drawing the fit to whole voxels.
struct SampleLattice {
  Int3 size;
  Vec3 origin;
  float spacing;

  GYRUS_HD Vec3 place(int index) const {
    const u64 bits = random_bits(1, index);
    const Vec3 jitter =
        Vector3<u64>{bits & 0xFFFFU, (bits >> 16U) & 0xFFFFU, (bits >> 32U) & 0xFFFFU}.as<float>() / 65536;
    return origin + (Grid<const u8>{{}, size}.position(index).as<float>() + jitter) * spacing;
  }
};

struct MarkUsefulSamples {
  SampleLattice lattice;
  HalfwayView movable, target;
  /// The least sum of the two values.
  float least;
  View<u8> useful;
  GYRUS_HD void operator()(int i) const {
    const Vec3 place = lattice.place(i);
    useful[i] =
        movable.covers(place) && target.covers(place) && movable.value(place) + target.value(place) > least ? 1 : 0;
  }
};
GYRUS_KERNEL(MarkUsefulSamples);

struct SamplePair {
  Vec3 place, movable_gradient, target_gradient;
  float movable, target;
};

struct SampleBothScans {
  SampleLattice lattice;
  View<const i32> chosen;
  HalfwayView movable, target;
  View<SamplePair> pairs;
  View<u8> covered;
  View<float> log_differences;

  GYRUS_HD void operator()(int i) const {
    SamplePair pair{.place = lattice.place(chosen[i])};
    pair.movable = movable.value(pair.place, pair.movable_gradient);
    pair.target = target.value(pair.place, pair.target_gradient);
    pairs[i] = pair;
    covered[i] = movable.covers(pair.place) && target.covers(pair.place) ? 1 : 0;
    log_differences[i] = std::log(std::abs(pair.movable - pair.target) + 1e-20F);
  }
};
GYRUS_KERNEL(SampleBothScans);

GYRUS_HD inline float biweight(float difference, float cutoff) {
  return square(std::max(1 - square(difference / cutoff), 0.F));
}

/// The terms are the motion's, the logarithm of the intensity scale, and the difference to be removed.
struct SumDifferenceFit {
  static constexpr int terms = 14, sums = product_count(terms);
  View<const SamplePair> pairs;
  View<const u8> covered;
  float cutoff;

  GYRUS_HD void operator()(int i, Sums<sums>& total) const {
    const SamplePair pair = pairs[i];
    const float weight = biweight(pair.movable - pair.target, cutoff);
    if (covered[i] == 0 || weight == 0) return;
    std::array<float, terms> row{};
    set_motion_terms(row, (pair.movable_gradient + pair.target_gradient) / 2, pair.place);
    row[12] = (pair.movable + pair.target) / 2;
    row[13] = pair.target - pair.movable;
    add_products(row, weight, total);
  }
};
GYRUS_KERNEL(SumDifferenceFit);

/// Takes a pair of intensities to a place in their joint histogram.
struct JointBins {
  static constexpr int count = 40;
  float per_movable, per_target;

  GYRUS_HD Vec3 operator()(const SamplePair& pair) const {
    const float last = count - 1.001F;
    return {std::clamp(pair.movable * per_movable, 0.F, last), std::clamp(pair.target * per_target, 0.F, last), 0};
  }
};

/// In fixed point. Runs of samples have histograms of their own, so that threads seldom meet.
struct CountJointIntensities {
  static constexpr int copies = 16;
  View<const SamplePair> pairs;
  View<const u8> covered;
  JointBins bins;
  Grid<i64> counts;

  GYRUS_HD void operator()(int i) const {
    if (covered[i] == 0) return;
    const Vec3 place = bins(pairs[i]);
    const Int3 low = floor_to_int(place);
    const Vec3 t = place - low.as<float>();
    const auto copy = static_cast<int>(i64{i} * copies / pairs.size());
    for (int k = 0; k < 4; ++k) {
      const float weight = (k % 2 != 0 ? t.x : 1 - t.x) * (k / 2 != 0 ? t.y : 1 - t.y);
      atomic_add(counts(low.x + k % 2, low.y + k / 2, copy), round_to_int(weight * 65536));
    }
  }
};
GYRUS_KERNEL(CountJointIntensities);

/// Regresses 1 on each sample's slope of the cost, which gives a Newton step with their outer product as curvature.
struct SumJointFit {
  static constexpr int terms = 13, sums = product_count(terms);
  View<const SamplePair> pairs;
  View<const u8> covered;
  JointBins bins;
  /// The slope of a sample's merit over the two bins.
  Grid<const Vec3> slopes;

  GYRUS_HD void operator()(int i, Sums<sums>& total) const {
    if (covered[i] == 0) return;
    const SamplePair pair = pairs[i];
    const Vec3 slope = slopes.linear(bins(pair));
    std::array<float, terms> row{};
    set_motion_terms(
        row,
        (pair.movable_gradient * (slope.x * bins.per_movable) - pair.target_gradient * (slope.y * bins.per_target)) / 2,
        pair.place);
    row[12] = 1;
    add_products(row, 1, total);
  }
};
GYRUS_KERNEL(SumJointFit);

struct MapOutliers {
  HalfwayView movable, target;
  float cutoff;
  bool reversed;
  Grid<float> outliers;
  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 p = voxel_centre(x, y, z);
    const float weight =
        movable.covers(p) && target.covers(p) ? biweight(movable.value(p) - target.value(p), cutoff) : 1;
    outliers(x, y, z) = reversed ? weight : 1 - weight;
  }
};
GYRUS_KERNEL(MapOutliers);

}  // namespace gyrus
