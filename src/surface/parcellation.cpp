#include "surface/parcellation.h"

#include <numeric>

#include "base/error.h"
#include "compute/launch.h"
#include "surface/parcellation_kernels.h"

namespace gyrus {
namespace {

constexpr int candidates = RegionAtlas::candidates;

void offer(RegionOdds& odds, int region, float share) {
  for (int k = 0; k < candidates; ++k) {
    if (share <= odds.shares[k]) continue;
    std::swap(odds.regions[k], region);
    std::swap(odds.shares[k], share);
  }
}

int first_region(const RegionOdds& odds) { return odds.regions[0] != 0 ? odds.regions[0] : odds.regions[1]; }

/// Gives the middle of the medial wall the nearest region as a last resort.
void add_nearest_regions(std::vector<RegionOdds>& odds, const std::vector<Int3>& faces) {
  constexpr float last_resort = 1e-6F;
  for (bool changed = true; changed;) {
    changed = false;
    const std::vector<RegionOdds> before = odds;
    for (const Int3& face : faces) {
      for (int k = 0; k < 3; ++k) {
        const int region = first_region(before[face[(k + 1) % 3]]);
        if (region == 0 || first_region(odds[face[k]]) != 0) continue;
        offer(odds[face[k]], region, last_resort);
        changed = true;
      }
    }
  }
}

RegionOdds odds_at(const RegionAtlas& atlas, int node, bool must_have_region) {
  RegionOdds odds{};
  for (int k = 0; k < candidates; ++k) {
    const int region = atlas.regions[k * atlas_vertex_count + node];
    if (region != 0 || !must_have_region) offer(odds, region, atlas.probabilities[k * atlas_vertex_count + node]);
  }
  const float total = std::accumulate(odds.shares.begin(), odds.shares.end(), 1e-30F);
  for (int k = 0; k < candidates; ++k) {
    odds.shares[k] /= total;
    if (odds.shares[k] == 0) odds.regions[k] = -1;
  }
  return odds;
}

}  // namespace

RegionAtlas train_region_atlas(Device& device, const std::vector<std::vector<i32>>& examples, const ColourTable& table,
                               float blur_mm) {
  constexpr float least_share = 0.002F;
  const Surface sphere = icosphere(atlas_order);
  const Mesh mesh(device, sphere);
  std::vector<int> regions{0};
  for (const ColourEntry& entry : table.entries) {
    if (entry.id > 0) regions.push_back(entry.id);
  }
  std::vector<RegionOdds> odds(atlas_vertex_count);
  for (const int region : regions) {
    std::vector<float> shares(atlas_vertex_count);
    for (const std::vector<i32>& example : examples) {
      for (int node = 0; node < atlas_vertex_count; ++node)
        shares[node] += std::max(example[node], 0) == region ? 1.F / static_cast<float>(examples.size()) : 0;
    }
    Buffer<float> blurred(device, shares);
    smooth(mesh, blurred, atlas_smoothing_steps(blur_mm));
    shares = blurred.download();
    // Rounded shares pack far better.
    for (int node = 0; node < atlas_vertex_count; ++node)
      offer(odds[node], region, least_share * std::round(shares[node] / least_share));
  }
  add_nearest_regions(odds, sphere.faces);
  if (first_region(odds[0]) == 0) throw Error("the annotations mark no region; give ones that do");

  RegionAtlas atlas{.table = table};
  for (int k = 0; k < candidates; ++k) {
    for (const RegionOdds& at_node : odds) {
      atlas.regions.push_back(at_node.regions[k]);
      atlas.probabilities.push_back(at_node.shares[k]);
    }
  }
  return atlas;
}

std::vector<i32> parcellate(const Mesh& mesh, const std::vector<Vec3>& registered, View<const float> curvature,
                            const std::vector<u8>& is_cortex, const RegionAtlas& atlas) {
  constexpr int steps = 40;
  constexpr float prior_weight = 0.05F, sharpness_mm = 8, certain = 0.97F;
  Device& device = mesh.device();
  const std::vector<i32> nodes = nearest_vertices(device, icosphere(atlas_order).vertices, registered);
  std::vector<RegionOdds> odds(nodes.size());
  std::vector<i32> doubtful;
  for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (!is_cortex.empty() && is_cortex[vertex] == 0) continue;
    odds[vertex] = odds_at(atlas, nodes[vertex], !is_cortex.empty());
    if (odds[vertex].shares[0] < certain) doubtful.push_back(vertex);
  }

  Buffer<float> conductances(device, mesh.vertex_count());
  launch(device, mesh.vertex_count(),
         FindRegionConductances{curvature, Buffer<u8>(device, is_cortex), sharpness_mm, conductances});
  const Buffer<i32> moving(device, doubtful);
  const Buffer<RegionOdds> prior(device, odds);
  Buffer<RegionOdds> before = prior.clone(), after = prior.clone();
  for (int step = 0; step < steps; ++step) {
    launch(device, moving.size(),
           DiffuseRegionShares{moving, mesh.neighbours, conductances, prior, before, prior_weight, after});
    before.swap(after);
  }

  std::vector<i32> regions;
  for (const RegionOdds& at_vertex : before.download()) {
    const int best = at_vertex.regions[std::ranges::max_element(at_vertex.shares) - at_vertex.shares.begin()];
    regions.push_back(best > 0 ? best : -1);
  }
  return regions;
}

}  // namespace gyrus
