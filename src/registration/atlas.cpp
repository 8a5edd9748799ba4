#include "registration/atlas.h"

#include "base/error.h"
#include "registration/atlas_kernels.h"
#include "volume/aseg_labels.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

constexpr double margin_mm = 14;
constexpr size_t most_structures = 255;
/// As a share of the white level. Training can leave variances near zero, which no scan matches.
constexpr float least_deviation = 0.04F;

/// The box of the cells in which some brain label has a fair chance.
Box brain_box(const Gca& gca) {
  Box box{gca.priors.size, {0, 0, 0}};
  for (int x = 0; x < gca.priors.size.x; ++x) {
    for (int y = 0; y < gca.priors.size.y; ++y) {
      for (int z = 0; z < gca.priors.size.z; ++z) {
        const Int3 cell{x, y, z};
        for (const LabelShare share : gca.priors.lists[gca.priors.index(cell)]) {
          if (share.label != 0 && share.probability > 0.2F && aseg::is_brain(share.label))
            box = {each_min(box.low, cell), each_max(box.high, cell + Int3{1, 1, 1})};
        }
      }
    }
  }
  if (box.empty()) throw Error("the atlas holds no brain label; train it on labelled volumes");
  return box;
}

const LabelGaussian* gaussian_in(const Gca& gca, Int3 node, int label) {
  const auto gaussians = gca.nodes.at(node);
  const auto found = std::ranges::find(gaussians, label, &LabelGaussian::label);
  return found == gaussians.end() ? nullptr : &*found;
}

/// From the cell's own node or, failing that, from one next to it.
const LabelGaussian* gaussian_near(const Gca& gca, Int3 node, int label) {
  const LabelGaussian* found = gaussian_in(gca, node, label);
  for (int k = 0; found == nullptr && k < 27; ++k)
    found = gaussian_in(gca, node + Int3{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}, label);
  return found;
}

/// Numbers the kept labels in order of appearance.
class StructureIndex {
 public:
  StructureIndex(const AtlasParts& parts, std::vector<Structure>& structures) : parts_(parts), structures_(structures) {
    (*this)(0);
  }

  int operator()(int label) {
    if (label >= std::ssize(index_)) index_.resize(label + 1, -1);
    if (index_[label] < 0) {
      const int kept = parts_.kept_label(label);
      index_[label] = static_cast<int>(std::ranges::find(structures_, kept, &Structure::label) - structures_.begin());
      if (index_[label] == std::ssize(structures_)) structures_.push_back({kept});
      if (structures_.size() > most_structures) throw Error("the atlas has more than {} labels", most_structures);
    }
    return index_[label];
  }

 private:
  const AtlasParts& parts_;
  std::vector<Structure>& structures_;
  std::vector<int> index_;
};

void measure_levels(const std::vector<AtlasEntry>& entries, AtlasLayout& atlas) {
  std::vector<double> weights(atlas.structures.size(), 1e-30);
  std::vector<double> totals(atlas.structures.size());
  for (const AtlasEntry& entry : entries) {
    const double weight = square(square(square<double>(entry.prior)));
    weights[entry.structure] += weight;
    totals[entry.structure] += weight * entry.mean;
  }
  for (size_t k = 0; k < totals.size(); ++k) {
    Structure& structure = atlas.structures[k];
    structure.level = static_cast<float>(totals[k] / weights[k]);
    if (aseg::sideless(structure.label) == aseg::left_white)
      atlas.white_level = std::max(atlas.white_level, structure.level);
  }
  if (atlas.white_level <= 0) throw Error("the atlas has no cerebral white matter (label 2 or 41) brighter than 0");
}

Image<float> weighted_sum(const Atlas& atlas, const LabelWeight& weight_of, bool times_mean) {
  std::vector<float> on_host;
  for (const Structure& structure : atlas.structures) on_host.push_back(weight_of(structure.label));
  const Buffer<float> weights(atlas.device(), on_host);
  Image<float> total(atlas.device(), atlas.cells);
  launch(atlas.device(), total.size(), SumWeightedStructures{atlas, weights, times_mean, total});
  return total;
}

}  // namespace

int AtlasParts::kept_label(int label) const {
  if ((!left && aseg::is_left(label)) || (!right && aseg::is_right(label)) || (!hindbrain && aseg::is_hindbrain(label)))
    return 0;
  if (!hypointensities && label >= aseg::hypointensity && label <= aseg::right_hypointensity)
    return label == aseg::right_hypointensity ? aseg::right_white : aseg::left_white;
  return label;
}

int AtlasLayout::structure_of(int label) const {
  const auto found = std::ranges::find(structures, label, &Structure::label);
  return found == structures.end() ? -1 : static_cast<int>(found - structures.begin());
}

HostAtlas lay_out_atlas(const Gca& gca, const AtlasParts& parts) {
  AtlasLayout atlas{.volume = gca.geometry, .prior_size = gca.priors.size, .spacing = gca.priors.spacing};
  const double cell_mm = atlas.spacing * std::cbrt(gca.geometry.voxel_volume());
  const Box box = brain_box(gca).grown(static_cast<int>(std::ceil(margin_mm / cell_mm)));
  const Int3 one{1, 1, 1};
  const Int3 size = (box.size() + one * (Atlas::coarsest_step - 2)) / Atlas::coarsest_step * Atlas::coarsest_step + one;
  atlas.origin = box.low - (size - box.size()) / 2;
  atlas.cells = Geometry::from_voxel_to_scanner(size, gca.geometry.voxel_to_scanner() *
                                                          Affined::scaling(one.as<double>() * atlas.spacing) *
                                                          Affined::translation(atlas.origin.as<double>()));

  StructureIndex structure_of(parts, atlas.structures);
  RaggedList<AtlasEntry> cells;
  cells.first.reserve(atlas.cells.voxel_count() + 1);
  cells.items.reserve(2 * atlas.cells.voxel_count());
  const Grid<const i32> layout{{}, size};
  for (int index = 0; index < atlas.cells.voxel_count(); ++index) {
    const Int3 cell = atlas.origin + layout.position(index);
    for (const LabelShare share : gca.priors.at(cell)) {
      const LabelGaussian* gaussian = gaussian_near(gca, gca.node_of(cell), share.label);
      if (gaussian == nullptr || share.probability <= 0) continue;
      cells.items.push_back(
          {share.probability, gaussian->mean, std::sqrt(std::max(gaussian->variance, 0.F)), structure_of(share.label)});
    }
    std::sort(cells.items.begin() + cells.first.back(), cells.items.end(),
              [](const AtlasEntry& a, const AtlasEntry& b) { return a.prior > b.prior; });
    cells.close_list();
  }
  measure_levels(cells.items, atlas);
  for (AtlasEntry& entry : cells.items)
    entry.deviation = std::max(entry.deviation, least_deviation * atlas.white_level);
  return {std::move(atlas), std::move(cells)};
}

Image<float> prior_of(const Atlas& atlas, const LabelWeight& weight_of) {
  return weighted_sum(atlas, weight_of, false);
}

Image<float> expected_intensity(const Atlas& atlas, const LabelWeight& weight_of) {
  return weighted_sum(atlas, weight_of, true);
}

Image<float> brain_prior(const Atlas& atlas, const Geometry& scan, const Affined& to_atlas) {
  return resample_linear(prior_of(atlas, aseg::is_brain), scan,
                         atlas.cells.voxel_to_scanner().inverse() * to_atlas * scan.voxel_to_scanner());
}

}  // namespace gyrus
