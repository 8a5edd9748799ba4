// A scan of three disc-shaped gyri on a stalk, tilted against the grid, whose cortex is equally thick everywhere.
#pragma once

#include "compute/random.h"
#include "support/phantoms.h"
#include "volume/filter.h"
#include "volume/resample.h"

namespace gyrus::test {

struct FoldedCortex {
  float thickness = 2.5F;
  /// The fluid between the banks of a sulcus.
  float gap = 1.5F;
  float noise = 3;
  /// A sheet as bright as cortex, 1.2 mm beyond the top gyrus.
  bool with_dura = false;
  float white = 110, grey = 72, fluid = 30;

  static constexpr int voxels = 58;
  static constexpr float blade = 4, stalk = 9, rim = 16;

  static Vec3 axis() { return normalized(Vec3{0.35F, 0.2F, 1}); }
  float period() const { return blade + 2 * thickness + gap; }

  /// From the white surface, positive outward, for a point in surface RAS.
  float height(Vec3 p) const {
    const float along = std::abs(dot(p, axis()));
    const float radius = length(p - axis() * dot(p, axis()));
    const float off_blade = along < period() / 2 ? along : std::abs(along - period());
    if (radius > rim) return std::hypot(radius - rim, off_blade) - blade / 2;
    if (radius > stalk || along > period()) return off_blade - blade / 2;
    return thickness + gap / 2 - std::hypot(radius - stalk, off_blade - period() / 2);
  }

  float intensity(Vec3 p) const {
    const float above_top = dot(p, axis()) - period() - blade / 2 - thickness;
    if (with_dura && above_top > 1.2F && above_top < 2.7F) return grey;
    const float h = height(p);
    return h < 0 ? white : (h < thickness ? grey : (h < thickness + 5 ? fluid : 0));
  }

  /// With partial volumes, a scanner's blur and noise.
  Image<float> scan(Device& device) const {
    constexpr int finer = 3;
    const Affine to_surface = grid_of({voxels, voxels, voxels}).voxel_to_surface().as<float>();
    const Geometry fine = grid_of(Int3{voxels, voxels, voxels} * finer, 1.0 / finer);
    const Image<float> sharp = paint<float>(
        device, fine, [&](Int3 v) { return intensity(to_surface((v.as<float>() - Vec3{1, 1, 1}) / float{finer})); });
    std::vector<float> values = coarsen(gaussian_blur(sharp, 0.35), finer).voxels.download();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = values[i] < 1 ? 0 : std::max(1.F, std::round(values[i] + noise * random_normal(7, i)));
    return {grid_of({voxels, voxels, voxels}), Buffer<float>(device, values)};
  }
};

}  // namespace gyrus::test
