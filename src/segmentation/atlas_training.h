// Counts labels, intensities and neighbours of registered scans into a GCA (Fischl et al. 2002).
#pragma once

#include <memory>

#include "volume/gca.h"
#include "volume/morph.h"

namespace gyrus {

struct TrainingSettings {
  int prior_spacing = 2, node_spacing = 4;
  bool neighbours = true;
  /// Counts each scan again, mirrored in the atlas's plane x = 0.
  bool symmetric = false;
  /// The weight with which a node's Gaussians take in those next to it.
  double node_blending = 0;
};

class AtlasTrainer {
 public:
  AtlasTrainer(const Geometry& atlas, const TrainingSettings& settings);
  AtlasTrainer(const AtlasTrainer&) = delete;
  AtlasTrainer& operator=(const AtlasTrainer&) = delete;
  ~AtlasTrainer();

  /// The labels lie on the scan's grid, and `to_atlas` takes its voxels to the atlas's. Where the scan is negative,
  /// the intensity is unknown and only the label counts.
  void add(const Image<float>& scan, const Image<i32>& labels, const Warp& to_atlas, int weight = 1);
  /// Cells far from every label stay empty.
  Gca finish(Device& device) const;

 private:
  struct Counts;
  std::unique_ptr<Counts> counts_;
};

}  // namespace gyrus
