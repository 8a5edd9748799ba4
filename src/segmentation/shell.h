// Closed surfaces given by a distance from one centre along each direction of an icosphere. Such a surface cannot
// cross itself, and one with larger distances encloses one with smaller.
#pragma once

#include "mesh/mesh.h"
#include "volume/image.h"

namespace gyrus {

using Radii = Buffer<float>;

class Shells {
 public:
  /// With the vertices and triangles of fsaverage5's sphere. `centre` is in scanner RAS.
  Shells(Device& device, Vec3d centre);

  /// Where each ray last falls below `level`.
  Radii outermost_crossing(const Image<float>& image, float level) const;
  /// Follows each ray from `start` for up to `reach_mm`, until the image falls below `level` or has passed a valley.
  Radii first_dark_edge(const Image<float>& image, const Radii& start, float level, float reach_mm) const;

  /// Pulls in vertices that stand further than `allowed_mm` outside the median of their neighbours.
  Radii without_spikes(Radii radii, float allowed_mm, int steps) const;
  /// Bridges the dents, as a membrane stretched over the surface would.
  Radii stretched_over(Radii radii, int steps) const;
  Radii smoothed(Radii radii, int steps) const;
  /// Moved along the normals by about `mm`, and then kept `gap_mm` outside `inner` if there is one.
  Radii offset(const Radii& radii, float mm, const Radii& inner = {}, float gap_mm = 0) const;

  /// In scanner RAS.
  Surface surface(const Radii& radii) const;
  Mask enclosed(const Radii& radii, const Geometry& grid) const;

 private:
  Shells(Device& device, Vec3d centre, const Surface& sphere);
  Buffer<Vec3> points(const Radii& radii) const;
  Affined to_voxels(const Geometry& grid) const {
    return grid.voxel_to_scanner().inverse() * Affined::translation(centre_);
  }

  Vec3d centre_;
  Mesh mesh_;
  Buffer<Vec3> directions_;
};

}  // namespace gyrus
