#pragma once

#include <span>

#include "compute/device.h"

namespace gyrus {

/// Carries values between subjects. Each target vertex takes its nearest source vertex on the registered spheres.
class SphereResampler {
 public:
  /// Both on the standard sphere. With `uses_every_source`, those that none took go to their nearest target too.
  SphereResampler(Device& device, std::span<const Vec3> sources, std::span<const Vec3> targets, bool uses_every_source);

  /// Of whole frames. With `keeps_total`, as areas and volumes need, values are shared out instead of averaged.
  std::vector<float> operator()(std::span<const float> frames, bool keeps_total) const;

 private:
  struct Link {
    i32 source, target;
  };

  std::vector<Link> links_;
  std::vector<i32> source_links_, target_links_;
};

}  // namespace gyrus
