// A GCA made ready for a device: the prior cells around the brain, each label with its Gaussian.
#pragma once

#include <functional>

#include "registration/atlas_cells.h"
#include "volume/gca.h"
#include "volume/image.h"

namespace gyrus {

struct Structure {
  int label = 0;
  /// Its typical intensity, where the atlas is surest of it.
  float level = 0;
};

struct AtlasLayout {
  /// Each side of the grid of cells is one more than a multiple of this, so that coarser grids nest in it.
  static constexpr int coarsest_step = 8;

  Geometry volume;
  /// The whole prior grid, of which `cells` is the part from `origin` on.
  Int3 prior_size, origin;
  int spacing = 2;
  Geometry cells;
  /// The first is the background, label 0.
  std::vector<Structure> structures;
  float white_level = 0;

  /// -1 if the atlas lacks it.
  int structure_of(int label) const;
  Affined cell_to_voxel() const { return cells.voxel_to_voxel(volume); }
};

struct HostAtlas {
  AtlasLayout layout;
  RaggedList<AtlasEntry> cells;
};

struct Atlas : AtlasLayout {
  Buffer<i32> first;
  Buffer<AtlasEntry> entries;

  Atlas(Device& device, const HostAtlas& atlas)
      : AtlasLayout(atlas.layout), first(device, atlas.cells.first), entries(device, atlas.cells.items) {}

  Device& device() const { return first.device(); }
  operator AtlasCells() const { return {cells.size, first, entries}; }
};

/// Which labels stay; the others become background.
struct AtlasParts {
  bool left = true, right = true, hindbrain = true;
  /// Without them, hypointensities count as white matter.
  bool hypointensities = true;

  int kept_label(int label) const;
};

HostAtlas lay_out_atlas(const Gca& gca, const AtlasParts& parts = {});

inline Atlas prepare_atlas(Device& device, const Gca& gca) { return {device, lay_out_atlas(gca)}; }

/// A test of labels serves too, as weights of 0 and 1.
using LabelWeight = std::function<float(int label)>;

/// On the grid of cells: the weighted sum of the priors.
Image<float> prior_of(const Atlas& atlas, const LabelWeight& weight_of);
/// On the grid of cells: the weighted sum of prior times mean intensity.
Image<float> expected_intensity(const Atlas& atlas, const LabelWeight& weight_of);

/// The probability of brain on a scan's grid. `to_atlas` takes the scan's scanner RAS to the atlas's.
Image<float> brain_prior(const Atlas& atlas, const Geometry& scan, const Affined& to_atlas);

}  // namespace gyrus
