#include "surface/mesh_hierarchy.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "mesh/triangle.h"

namespace gyrus {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr int comfortable_valence = 8;
constexpr int level_ratio = 3;
/// Of the area of the vertices that are being removed.
constexpr float speck_share = 0.3F;

FanGroups grouped(const std::vector<std::vector<int>>& rings, const std::vector<std::vector<int>>& members) {
  FanGroups groups;
  for (const std::vector<int>& group : members) {
    for (const int vertex : group) {
      groups.vertices.push_back(vertex);
      groups.rings.insert(groups.rings.end(), rings[vertex].begin(), rings[vertex].end());
      groups.ring_start.push_back(static_cast<int>(groups.rings.size()));
    }
    groups.group_start.push_back(static_cast<int>(groups.vertices.size()));
  }
  return groups;
}

/// How choosy a round of collapses is.
struct Standard {
  float share_of_vertices;
  float least_quality;
};

class Decimator {
 public:
  Decimator(std::vector<std::vector<int>> rings, std::vector<float> areas, int outside)
      : rings_(std::move(rings)), areas_(std::move(areas)), outside_(outside), round_locked_(rings_.size(), -1) {
    for (int vertex = 0; std::cmp_less(vertex, rings_.size()); ++vertex) {
      if (!rings_[vertex].empty() && vertex != outside) {
        alive_.push_back(vertex);
      }
    }
  }

  const std::vector<int>& alive() const { return alive_; }
  int count() const { return static_cast<int>(alive_.size()); }
  MeshLevel level() const {
    MeshLevel level{.vertex_count = count(), .colours = colour_fans(rings_, alive_)};
    for (const int vertex : level.colours.vertices) level.areas.push_back(areas_[vertex]);
    return level;
  }
  int least_count() const { return outside_ == outside_vertex ? 4 : 3; }

  /// Removes vertices of which no two are neighbours, leaving at least `floor`, and returns them.
  std::vector<int> remove_round(std::span<const Vec3> shape, int floor) {
    shape_ = shape;
    ++round_;
    std::vector<float> areas(alive_.size());
    std::ranges::transform(alive_, areas.begin(), [&](int vertex) { return areas_[vertex]; });
    std::vector<int> removed;
    for (const Standard standard : {Standard{0.6F, 0.15F}, Standard{1, 0.02F}, Standard{1, -infinity}}) {
      std::vector<float> ranked = areas;
      const auto limit =
          ranked.begin() + static_cast<int>(standard.share_of_vertices * static_cast<float>(count() - 1));
      std::ranges::nth_element(ranked, limit);
      for (int i = 0; i < count() && std::cmp_greater(count() - floor, removed.size()); ++i) {
        // Specks and spikes go at any cost: left to the end, they would take over the coarsest map.
        const float least_quality = areas[i] < speck_share * *limit ? -infinity : standard.least_quality;
        if (round_locked_[alive_[i]] != round_ && areas[i] <= *limit && collapse(alive_[i], least_quality)) {
          removed.push_back(alive_[i]);
        }
      }
      if (std::cmp_greater(20 * removed.size(), count()) || std::cmp_equal(count() - floor, removed.size())) {
        break;
      }
    }
    if (removed.empty()) {
      throw std::logic_error("a triangulated sphere always has an edge that can collapse");
    }
    std::ranges::sort(removed);
    std::vector<int> left;
    std::ranges::set_difference(alive_, removed, std::back_inserter(left));
    alive_ = std::move(left);
    return removed;
  }

  /// A removed vertex keeps the ring it had, starting at the vertex it merged with.
  const std::vector<std::vector<int>>& rings() const { return rings_; }

 private:
  /// The shape of the worst triangle left by merging into `ring[slot]`: 1 if equilateral, negative if turned over.
  float quality(std::span<const int> ring, std::size_t slot, Vec3 normal) const {
    constexpr float equilateral_to_one = 3.4641F;
    const std::size_t size = ring.size();
    const Vec3 apex = shape_[ring[slot]];
    float worst = 1;
    for (std::size_t step = 1; step + 1 < size; ++step) {
      const int from = ring[wrap(slot + step, size)];
      const int to = ring[wrap(slot + step + 1, size)];
      if (from != outside_ && to != outside_) {
        const Vec3 a = shape_[from] - apex;
        const Vec3 b = shape_[to] - apex;
        const float edges = length_squared(a) + length_squared(b) + length_squared(a - b);
        worst = std::min(worst, equilateral_to_one * dot(cross(a, b), normal) / (edges + 1e-20F));
      }
    }
    const int crowd = static_cast<int>(rings_[ring[slot]].size() + size) - 4 - comfortable_valence;
    return worst > 0 && crowd > 0 ? worst / (1 + (0.3F * static_cast<float>(crowd))) : worst;
  }

  /// The link condition: the edge's ends share only the two vertices beside it. The rim collapses along itself.
  bool keeps_topology(std::span<const int> ring, std::size_t slot) const {
    const std::vector<int>& target = rings_[ring[slot]];
    for (std::size_t step = 2; step + 1 < ring.size(); ++step) {
      const int far = ring[wrap(slot + step, ring.size())];
      if (far == outside_ || std::ranges::find(target, far) != target.end()) {
        return false;
      }
    }
    return true;
  }

  bool collapse(int vertex, float least_quality) {
    std::vector<int>& ring = rings_[vertex];
    const std::size_t size = ring.size();
    Vec3 normal{};
    for (std::size_t slot = 0; slot < size; ++slot) {
      const int next = ring[wrap(slot + 1, size)];
      if (ring[slot] != outside_ && next != outside_) {
        normal += cross(shape_[ring[slot]] - shape_[vertex], shape_[next] - shape_[vertex]);
      }
    }
    normal = normalized(normal);
    std::size_t best = size;
    float best_quality = least_quality;
    for (std::size_t slot = 0; slot < size; ++slot) {
      if (ring[slot] == outside_) {
        continue;
      }
      const float candidate = quality(ring, slot, normal);
      if (candidate > best_quality && keeps_topology(ring, slot)) {
        best = slot;
        best_quality = candidate;
      }
    }
    if (best == size) {
      return false;
    }
    std::ranges::rotate(ring, ring.begin() + static_cast<int>(best));
    merge_into_first(vertex);
    return true;
  }

  void merge_into_first(int vertex) {
    const std::vector<int>& ring = rings_[vertex];
    const std::span<const int> far = std::span(ring).subspan(2, ring.size() - 3);
    std::erase(rings_[ring[1]], vertex);
    std::erase(rings_[ring.back()], vertex);
    for (const int other : far) {
      std::ranges::replace(rings_[other], vertex, ring[0]);
    }
    std::vector<int>& target = rings_[ring[0]];
    target.insert(target.erase(std::ranges::find(target, vertex)), far.begin(), far.end());
    round_locked_[vertex] = round_;
    const auto heirs = static_cast<float>(std::ssize(ring) - std::ranges::count(ring, outside_));
    for (const int other : ring) {
      areas_[other] += areas_[vertex] / heirs;
      round_locked_[other] = round_;
    }
  }

  static std::size_t wrap(std::size_t slot, std::size_t size) { return slot < size ? slot : slot - size; }

  std::vector<std::vector<int>> rings_;
  std::vector<float> areas_;
  int outside_;
  std::vector<int> round_locked_;
  std::vector<int> alive_;
  std::span<const Vec3> shape_;
  int round_ = 0;
};

void renumber(MeshHierarchy& hierarchy, std::size_t input_count) {
  std::vector<int> number(input_count, outside_vertex);
  for (int vertex = 0; std::cmp_less(vertex, hierarchy.original.size()); ++vertex) {
    number[hierarchy.original[vertex]] = vertex;
  }
  for (MeshLevel& level : hierarchy.levels) {
    for (std::vector<int>* list :
         {&level.arrivals.vertices, &level.arrivals.rings, &level.colours.vertices, &level.colours.rings}) {
      for (int& vertex : *list) {
        vertex = number[vertex];
      }
    }
  }
}

}  // namespace

FanGroups colour_fans(const std::vector<std::vector<int>>& rings, std::span<const int> vertices) {
  std::vector<int> colour(rings.size(), -1);
  std::vector<std::vector<int>> members;
  for (const int vertex : vertices) {
    const auto taken = [&](int wanted) {
      return std::ranges::any_of(rings[vertex], [&](int other) { return colour[other] == wanted; });
    };
    int free = 0;
    while (taken(free)) ++free;
    colour[vertex] = free;
    members.resize(std::max<size_t>(members.size(), free + 1));
    members[free].push_back(vertex);
  }
  return grouped(rings, members);
}

MeshHierarchy build_hierarchy(std::vector<std::vector<int>> rings, std::vector<float> areas, int outside,
                              std::span<const Vec3> metric, std::span<const Vec3> guide, int landmark_count) {
  const std::size_t input_count = rings.size();
  Decimator mesh(std::move(rings), std::move(areas), outside);
  MeshHierarchy hierarchy;
  hierarchy.landmark_count = std::clamp(landmark_count, mesh.least_count(), mesh.count());
  while (mesh.count() > mesh.least_count()) {
    MeshLevel level = mesh.level();
    const bool fine = mesh.count() > hierarchy.landmark_count;
    // Coarse meshes are cheap to relax and easy to tangle, so their levels lie closer together.
    int goal = std::max(fine ? mesh.count() / level_ratio : mesh.count() * 3 / 5, mesh.least_count());
    if (fine && goal < hierarchy.landmark_count * 3 / 2) {
      goal = hierarchy.landmark_count;
    }
    std::vector<std::vector<int>> rounds;
    while (mesh.count() > goal) {
      rounds.push_back(mesh.remove_round(fine ? metric : guide, goal));
    }
    std::ranges::reverse(rounds);
    level.arrivals = grouped(mesh.rings(), rounds);
    hierarchy.levels.push_back(std::move(level));
  }
  hierarchy.levels.push_back(mesh.level());
  std::ranges::reverse(hierarchy.levels);

  hierarchy.original = mesh.alive();
  for (const MeshLevel& level : hierarchy.levels) {
    // Within a level the input's order is kept, because it keeps neighbours close in memory.
    std::vector<int> arrivals = level.arrivals.vertices;
    std::ranges::sort(arrivals);
    hierarchy.original.insert(hierarchy.original.end(), arrivals.begin(), arrivals.end());
  }
  renumber(hierarchy, input_count);
  return hierarchy;
}

}  // namespace gyrus
