#include "segmentation/atlas_training.h"

#include <bit>
#include <map>

#include "base/error.h"
#include "volume/aseg_labels.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// How much of the head around the labels is kept: enough for the skull and the scalp.
constexpr double head_margin_mm = 20;
/// A node's Gaussian leans on its label's overall one as if that were so many voxels.
constexpr double borrowed_voxels = 4;
constexpr int highest_label = 65535;

/// For each of many places, a short list of tallies by key.
template <class Tally>
class SparseTallies {
 public:
  explicit SparseTallies(i64 places = 0) : heads_(places, -1) {}

  /// The tally's index, or -1.
  i32 find(i64 place, i32 key) const {
    i32 at = heads_[place];
    while (at >= 0 && links_[at].key != key) at = links_[at].next;
    return at;
  }

  i32 find_or_add(i64 place, i32 key) {
    if (const i32 at = find(place, key); at >= 0) return at;
    links_.push_back({key, heads_[place], {}});
    return heads_[place] = static_cast<i32>(links_.size() - 1);
  }

  void include_place(i64 place) {
    if (place >= std::ssize(heads_)) heads_.resize(place + 1, -1);
  }

  Tally& operator[](i32 index) { return links_[index].tally; }
  const Tally& operator[](i32 index) const { return links_[index].tally; }

  struct Item {
    i32 key, index;
  };

  /// By ascending key.
  std::vector<Item> list(i64 place) const {
    std::vector<Item> items;
    for (i32 at = heads_[place]; at >= 0; at = links_[at].next) items.push_back({links_[at].key, at});
    std::ranges::sort(items, {}, &Item::key);
    return items;
  }

 private:
  struct Link {
    i32 key, next;
    Tally tally;
  };
  std::vector<i32> heads_;
  std::vector<Link> links_;
};

struct Moments {
  double count = 0, total = 0, squares = 0;

  void add(const Moments& more, double weight = 1) {
    *this = {count + weight * more.count, total + weight * more.total, squares + weight * more.squares};
  }
  double mean() const { return total / count; }
  double scatter() const { return count > 0 ? std::max(squares - total * mean(), 0.0) : 0; }
};

struct NodeTally {
  i32 voxels = 0;
  Moments intensities;
};

/// To eight significant bits, finer than any training set can tell, so that the file compresses.
float rounded(double value) {
  return std::bit_cast<float>((std::bit_cast<u32>(static_cast<float>(value)) + 0x8000U) & 0xFFFF0000U);
}

/// The outer rims that older segmentations have are cortex.
int training_label(int label) {
  if (label < 0 || label > highest_label) throw Error("it has the label {}, outside 0 to {}", label, highest_label);
  return label == 1 || label == 40 || label == 6 || label == 45 ? label + 2 : label;
}

}  // namespace

struct AtlasTrainer::Counts {
  TrainingSettings settings;
  /// The grids, with empty lists.
  Gca layout;
  SparseTallies<i32> priors;
  SparseTallies<NodeTally> nodes;
  /// For each tally of `nodes`, keyed by direction and label: the neighbours that differ from it.
  SparseTallies<i32> neighbours;

  /// `mirror_axis` is the scan's left-right axis, or -1 to count it as it is.
  void add(const Grid<const i32>& labels, const std::vector<float>& values, const std::vector<Vec3>& cells, int weight,
           int mirror_axis) {
    std::vector<i32> counted_as(1 + *std::max_element(&labels[0], &labels[0] + cells.size()));
    for (int label = 0; label < std::ssize(counted_as); ++label)
      counted_as[label] = mirror_axis < 0 ? label : aseg::mirrored(label);
    for (int voxel = 0; voxel < std::ssize(cells); ++voxel) {
      const Int3 cell = round_to_int(cells[voxel]);
      if (!layout.priors.contains(cell)) continue;
      const i32 label = counted_as[labels[voxel]];
      priors[priors.find_or_add(layout.priors.index(cell), label)] += weight;
      const i32 tally = nodes.find_or_add(layout.nodes.index(layout.node_of(cell)), label);
      const double value = values[voxel];
      nodes[tally].voxels += weight;
      if (value >= 0) nodes[tally].intensities.add({1, value, value * value}, weight);
      if (!settings.neighbours) continue;
      neighbours.include_place(tally);
      const Int3 p = labels.position(voxel);
      for (int direction = 0; direction < 6; ++direction) {
        const i32 other = counted_as[labels.at_or(p + face_step(direction))];
        const int seen_as = direction / 2 == mirror_axis ? direction ^ 1 : direction;
        if (other != label) neighbours[neighbours.find_or_add(tally, seen_as * (highest_label + 1) + other)] += weight;
      }
    }
  }

  /// Over the prior grid, in its own order.
  std::vector<u8> near_labels(Device& device) const {
    std::vector<u8> labelled(layout.priors.cell_count());
    for (i64 cell = 0; cell < std::ssize(labelled); ++cell) {
      const auto items = priors.list(cell);
      labelled[cell] = !items.empty() && items.back().key != 0 ? 1 : 0;
    }
    const Int3 size = layout.priors.size;
    const Vec3d mm = layout.geometry.voxel_size * layout.priors.spacing;
    const Mask mask({.size = {size.z, size.y, size.x}, .voxel_size = {mm.z, mm.y, mm.x}}, Buffer<u8>(device, labelled));
    return dilate(mask, head_margin_mm).voxels.download();
  }

  /// Returns which nodes serve a kept cell.
  std::vector<u8> fill_priors(const std::vector<u8>& kept, Gca& gca) const {
    std::vector<u8> kept_nodes(gca.nodes.cell_count());
    for (int cell = 0; cell < gca.priors.cell_count(); ++cell) {
      i32 total = 0;
      if (kept[cell] != 0) {
        const auto items = priors.list(cell);
        for (const auto item : items) total += priors[item.index];
        for (const auto item : items)
          gca.priors.lists.items.push_back({item.key, rounded(1.0 * priors[item.index] / total)});
        kept_nodes[gca.nodes.index(gca.node_of(gca.priors.position(cell)))] = 1;
      }
      gca.priors.counts.push_back(total);
      gca.priors.lists.close_list();
    }
    return kept_nodes;
  }

  void fill_neighbours(i32 tally, i32 label, Gca& gca) const {
    const auto items = neighbours.list(tally);
    const double count = nodes[tally].voxels;
    for (int direction = 0; direction < 6; ++direction) {
      double same = count;
      for (const auto item : items) {
        if (item.key / (highest_label + 1) != direction) continue;
        gca.neighbours.items.push_back({item.key % (highest_label + 1), rounded(neighbours[item.index] / count)});
        same -= neighbours[item.index];
      }
      if (same > 0) gca.neighbours.items.push_back({label, rounded(same / count)});
      gca.neighbours.close_list();
    }
  }

  /// The label's intensities in a node and, by `node_blending`, in the 26 around it.
  Moments blended(Int3 node, i32 label) const {
    Moments total;
    for (int k = 0; k < 27; ++k) {
      const Int3 step{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
      const double weight = std::pow(settings.node_blending, dot(step, step));
      if (weight == 0 || !layout.nodes.contains(node + step)) continue;
      if (const i32 tally = nodes.find(layout.nodes.index(node + step), label); tally >= 0)
        total.add(nodes[tally].intensities, weight);
    }
    return total;
  }

  void fill_nodes(const std::vector<u8>& kept, Gca& gca) const {
    std::map<int, Moments> overall;
    for (i64 node = 0; node < gca.nodes.cell_count(); ++node) {
      for (const auto item : nodes.list(node)) overall[item.key].add(nodes[item.index].intensities);
    }
    for (i64 node = 0; node < gca.nodes.cell_count(); ++node) {
      i32 total = 0;
      for (const auto item : nodes.list(node)) {
        if (kept[node] == 0) break;
        const Moments own = blended(gca.nodes.position(node), item.key);
        const Moments& all = overall[item.key];
        if (all.count == 0) throw Error("no scan has an intensity for label {}", item.key);
        const double mean = (own.total + borrowed_voxels * all.mean()) / (own.count + borrowed_voxels);
        const double variance =
            (own.scatter() + borrowed_voxels * all.scatter() / all.count) / (own.count - 1 + borrowed_voxels);
        gca.nodes.lists.items.push_back(
            {item.key, rounded(mean), rounded(std::max(variance, 1e-4 * mean * mean + 1e-6))});
        if (settings.neighbours) fill_neighbours(item.index, item.key, gca);
        total += nodes[item.index].voxels;
      }
      gca.nodes.counts.push_back(total);
      gca.nodes.lists.close_list();
    }
  }
};

AtlasTrainer::AtlasTrainer(const Geometry& atlas, const TrainingSettings& settings)
    : counts_(std::make_unique<Counts>()) {
  counts_->settings = settings;
  Gca& layout = counts_->layout;
  layout.geometry = atlas;
  layout.priors.spacing = settings.prior_spacing;
  layout.nodes.spacing = settings.node_spacing;
  layout.nodes.size = atlas.coarsened(settings.node_spacing).size;
  layout.priors.size = layout.prior_size();
  counts_->priors = SparseTallies<i32>(layout.priors.cell_count());
  counts_->nodes = SparseTallies<NodeTally>(layout.nodes.cell_count());
}

AtlasTrainer::~AtlasTrainer() = default;

void AtlasTrainer::add(const Image<float>& scan, const Image<i32>& labels, const Warp& to_atlas, int weight) {
  const Box labelled = measure_mask(threshold(labels, 1)).box;
  if (labelled.empty()) throw Error("it holds no label");
  const int margin = static_cast<int>(head_margin_mm / std::cbrt(scan.geometry.voxel_volume()));
  const Box box = labelled.grown(margin).within(scan.size());
  std::vector<i32> on_host = crop(labels, box).voxels.download();
  for (i32& label : on_host) label = training_label(label);
  const std::vector<float> values = crop(scan, box).voxels.download();

  const auto count = [&](const Affined& within_atlas, int mirror_axis) {
    const Affined to_cells = Affined::scaling(Vec3d{1, 1, 1} / counts_->settings.prior_spacing) * within_atlas;
    const VoxelMap map = to_atlas.map(Affined::translation(box.low.as<double>()), to_cells);
    counts_->add({{on_host.data(), std::ssize(on_host)}, box.size()}, values,
                 mapped_positions(scan.device(), map, scan.geometry.cropped(box)).voxels.download(), weight,
                 mirror_axis);
  };
  count({}, -1);
  if (counts_->settings.symmetric) {
    const Affined to_scanner = counts_->layout.geometry.voxel_to_scanner();
    const auto& axes = scan.geometry.axes;
    const auto sideways = std::ranges::max_element(axes, {}, [](Vec3d axis) { return std::abs(axis.x); });
    count(to_scanner.inverse() * Affined::scaling({-1, 1, 1}) * to_scanner, static_cast<int>(sideways - axes.begin()));
  }
}

Gca AtlasTrainer::finish(Device& device) const {
  Gca gca = counts_->layout;
  counts_->fill_nodes(counts_->fill_priors(counts_->near_labels(device), gca), gca);
  return gca;
}

}  // namespace gyrus
