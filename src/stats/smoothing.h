// Smoothing within a search space, and the estimate of how smooth maps are.
#pragma once

#include "stats/search_space.h"
#include "volume/filter.h"

namespace gyrus {

inline constexpr double most_fwhm = 1000;

/// FreeSurfer's number of neighbour means for a width, on a surface.
int smoothing_steps(const SearchSpace& space, double fwhm);
/// The width that those steps stand for.
double fwhm_of_steps(const SearchSpace& space, int steps);

/// Repeats the plain mean of each vertex and its neighbours. Where `present` has a zero, the same map lacks that
/// vertex, which must be zero and stays out of the means.
void smooth_in_steps(const SearchSpace& space, Maps& maps, int steps, const Maps& present = {});

/// What smoothing in a volume leaves as it is, up to the mask's edge.
enum class Keeping : bool { constants, variance_of_noise };

/// Smooths by a width: in steps on a surface, and in a volume by a Gaussian, divided by that of the mask.
class Smoother {
 public:
  Smoother(const SearchSpace& space, double fwhm, Keeping keeping = Keeping::constants);
  void operator()(Maps& maps) const;

 private:
  Maps blurred(MapsIn maps, int count, const SeparableTaps& taps) const;

  const SearchSpace& space_;
  double fwhm_;
  /// A box around a volume's mask, with the place of each of its voxels and the voxel of each place.
  Int3 box_;
  Buffer<i32> place_of_voxel_, voxel_of_place_;
  SeparableTaps taps_;
  Maps mask_share_;
};

struct Smoothness {
  /// With the neighbours, for each point: one frame on a surface, and six in a volume (-x +x -y +y -z +z).
  std::vector<float> correlations;
  std::vector<float> local_fwhm;
  double fwhm = 0;
};

Smoothness estimate_smoothness(const SearchSpace& space, const Maps& residuals);

}  // namespace gyrus
