#include "surface/embedding.h"

#include "base/error.h"
#include "compute/primitives.h"
#include "surface/elastic_mesh.h"
#include "surface/embedding_kernels.h"

namespace gyrus {
namespace {

constexpr float usual_reach_mm = 10;
constexpr float landmarks_within_reach = 24;
constexpr float momentum = 0.85F;

double area_of(std::span<const Int3> faces, std::span<const Vec3> points) {
  double area = 0;
  for (const Int3& face : faces) area += Triangle{points[face.x], points[face.y], points[face.z]}.area();
  return area;
}

/// The points, scaled, and after them each cap in the middle of its rim.
std::vector<Vec3> with_caps(std::span<const Vec3> points, const ClosedSurface& closed, float scale) {
  std::vector<Vec3> all(closed.rings.size());
  std::ranges::transform(points, all.begin(), [&](Vec3 point) { return point * scale; });
  for (size_t cap = points.size(); cap < all.size(); ++cap) {
    for (const int vertex : closed.rings[cap]) all[cap] += all[vertex] / static_cast<float>(closed.rings[cap].size());
  }
  return all;
}

/// Partly the vertex's own area and partly the usual one, since even a vertex without area needs room in the map.
std::vector<float> claimed_areas(const EmbeddingTask& task, size_t count, float usual_area) {
  constexpr float own_share = 0.75F;
  std::vector<float> areas(count, (1 - own_share) * usual_area);
  for (const Int3& face : task.faces) {
    const auto third = static_cast<float>(area_of({&face, 1}, task.metric) / 3);
    for (int k = 0; k < 3; ++k) areas[face[k]] += own_share * third;
  }
  return areas;
}

std::vector<Vec3> reordered(const std::vector<Vec3>& points, const std::vector<int>& original) {
  std::vector<Vec3> result(original.size());
  std::ranges::transform(original, result.begin(), [&](int vertex) { return points[vertex]; });
  return result;
}

/// A regular tetrahedron or triangle, wound as the coarsest level is.
std::vector<Vec3> first_shape(const MeshLevel& level, MapDomain domain, float size) {
  std::vector<int> ring(level.colours.rings.begin(), level.colours.rings.begin() + 3);
  if (const auto gap = std::ranges::find(ring, outside_vertex); gap != ring.end()) std::ranges::rotate(ring, gap);
  std::vector<Vec3> points(level.vertex_count);
  const int apex = level.colours.vertices[0];
  for (int k = 0; k < 3; ++k) {
    const float angle = static_cast<float>(2 * pi / 3) * static_cast<float>(k);
    const Vec3 corner = Vec3{std::cos(angle), std::sin(angle), -0.35355F} * size;
    points[ring[k] == outside_vertex ? apex : ring[k]] = domain.project(corner);
  }
  if (domain.radius > 0) points[apex] = {0, 0, domain.radius};
  return points;
}

/// Vertices that were left out go to the mean of their neighbours or, in a piece of their own, follow the guide.
void place_left_out(const EmbeddingTask& task, MapDomain domain, std::vector<bool> placed, std::vector<Vec3>& points) {
  constexpr int sweeps = 100;
  std::vector<std::array<int, 2>> links;
  for (const Int3& face : task.faces) {
    for (int k = 0; k < 3; ++k) {
      if (!placed[face[k]]) links.insert(links.end(), {{face[k], face[(k + 1) % 3]}, {face[k], face[(k + 2) % 3]}});
    }
  }
  std::ranges::sort(links);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (auto link = links.begin(); link != links.end();) {
      const int vertex = (*link)[0];
      Vec3 total;
      float count = 0;
      for (; link != links.end() && (*link)[0] == vertex; ++link) {
        if (!placed[(*link)[1]]) continue;
        total += points[(*link)[1]];
        ++count;
      }
      if (count == 0) continue;
      points[vertex] = domain.project(total / count);
      placed[vertex] = true;
    }
  }
  for (size_t vertex = 0; vertex < points.size(); ++vertex) {
    if (!placed[vertex]) points[vertex] = domain.project(task.guide[vertex] + Vec3{0, 0, 1e-6F});
  }
}

/// The distances that the map should keep, and the scale at which it keeps them best.
class DistanceFit {
 public:
  DistanceFit(const Mesh& mesh, const std::vector<Vec3>& metric, const MeshHierarchy& hierarchy, float reach,
              float softness)
      : device_(mesh.device()),
        original_(device_, hierarchy.original),
        landmark_count_(hierarchy.landmark_count),
        distances_(distances_to_landmarks(mesh, Buffer<Vec3>(device_, metric),
                                          original_.view().part(0, landmark_count_), reach)),
        pairs_{original_, distances_.start, distances_.items, softness * reach},
        // The energy is then about the mean strain.
        strength_(1 / (reach * std::max(static_cast<float>(distances_.items.size()) / original_.size(), 1.F))),
        scale_sums_(filled<double>(device_, SumLandmarkMisfits::sums, 1)) {}

  void refit_scale(const ElasticState& state) {
    Buffer<double> sums(device_, SumLandmarkMisfits::sums);
    sum_into(device_, landmark_count_, SumLandmarkMisfits{pairs_, state.points, scale_sums_}, sums);
    scale_sums_.copy_from(sums);
  }

  void pull(ElasticState& state, int vertex_count) const {
    launch(device_, vertex_count, PullToLandmarkDistances{pairs_, state.points, scale_sums_, strength_, state.pulls});
  }

  double error_percent(const ElasticState& state) const {
    const auto sums = sum(device_, original_.size(), SumLandmarkMisfits{pairs_, state.points, scale_sums_});
    return 100 * sums[2] / sums[3];
  }

 private:
  Device& device_;
  Buffer<i32> original_;
  int landmark_count_;
  LandmarkDistances distances_;
  LandmarkPairs pairs_;
  float strength_;
  Buffer<double> scale_sums_;
};

/// Long waves need many sweeps, and are settled on the coarse levels, where sweeps are cheap.
int sweeps_at(const MeshLevel& level, const MeshHierarchy& hierarchy, float effort) {
  const float share = static_cast<float>(level.vertex_count) / static_cast<float>(hierarchy.landmark_count);
  const float sweeps = share < 1 ? std::min(100.F, 10 + static_cast<float>(level.vertex_count))
                                 : std::max(80 / std::pow(share, 0.8F), 8.F);
  return static_cast<int>(effort * sweeps);
}

/// With room for the rounding of a later turn and scaling.
bool is_unfolded(const FanGroups& fans, MapDomain domain, const std::vector<Vec3>& points) {
  for (size_t fan = 0; fan < fans.vertices.size(); ++fan) {
    int from = fans.rings[fans.ring_start[fan + 1] - 1];
    for (int slot = fans.ring_start[fan]; slot < fans.ring_start[fan + 1]; from = fans.rings[slot++]) {
      const int to = fans.rings[slot];
      if (from == outside_vertex || to == outside_vertex) continue;
      const float least = 0.1F * domain.least_height * length(points[to] - points[from]);
      if (!(domain.double_area(points[fans.vertices[fan]], points[from], points[to]) > least)) return false;
    }
  }
  return true;
}

/// What the triangles of each level are at rest.
struct RestShapes {
  Buffer<Vec3> metric, guide;

  double area;
};

/// `evenness` is the least length of an edge at rest, over the level's usual one.
ElasticState lay_out(const MeshHierarchy& hierarchy, const RestShapes& rest, DistanceFit& fit, MapDomain domain,
                     const EmbeddingTask& task, float evenness) {
  Device& device = rest.metric.device();
  const float elasticity = evenness < 1 ? task.elasticity : evenness;
  ElasticState state(device, domain, rest.metric.size());
  state.points.upload(first_shape(hierarchy.levels.front(), domain, static_cast<float>(std::sqrt(rest.area) / 2)));
  for (const MeshLevel& level : hierarchy.levels) {
    const float least_edge = evenness * static_cast<float>(std::sqrt(rest.area / level.vertex_count));
    const bool fine = level.vertex_count >= hierarchy.landmark_count;
    ElasticMesh mesh(device, level.colours, fine ? rest.metric : rest.guide, least_edge);
    ElasticMesh arrivals(device, level.arrivals, fine ? rest.metric : rest.guide, least_edge);
    const Buffer<float> factors = mesh.area_factors(level.areas);
    mesh.scale_areas(factors);
    arrivals.scale_areas(factors);
    arrivals.insert(state);
    const auto sweep = device.record([&] {
      if (fine) fit.pull(state, level.vertex_count);
      mesh.relax(state, elasticity, momentum);
    });
    for (int done = 0, sweeps = sweeps_at(level, hierarchy, task.effort); done < sweeps; ++done) {
      if (fine && domain.radius > 0 && done % 8 == 0) fit.refit_scale(state);
      sweep();
    }
  }
  return state;
}

Embedding in_input_order(const std::vector<Vec3>& points, const MeshHierarchy& hierarchy, const EmbeddingTask& task,
                         MapDomain domain) {
  Embedding result{std::vector<Vec3>(task.metric.size())};
  std::vector<bool> placed(result.points.size());
  for (size_t vertex = 0; vertex < points.size(); ++vertex) {
    const size_t original = hierarchy.original[vertex];
    if (original >= placed.size()) continue;
    result.points[original] = points[vertex];
    placed[original] = true;
  }
  place_left_out(task, domain, std::move(placed), result.points);
  return result;
}

}  // namespace

Embedding embed(Device& device, ClosedSurface closed, const EmbeddingTask& task) {
  const double area = area_of(task.faces, task.metric);
  const double guide_area = area_of(task.faces, task.guide);
  if (!(area > 0 && guide_area > 0)) throw Error("the surface has no area; give one whose vertices do not coincide");
  const auto size = static_cast<float>(std::sqrt(area / (4 * pi)));
  const auto spacing = static_cast<float>(std::sqrt(2 * area / static_cast<double>(task.faces.size())));
  // Small or coarse meshes are not cortex; their reach suits their size.
  const float reach = std::max(std::min(usual_reach_mm, size / 3), 3 * spacing);
  const MapDomain domain{task.outside == outside_vertex ? size : 0, 1e-5F * size};

  const std::vector<Vec3> metric = with_caps(task.metric, closed, 1);
  const std::vector<Vec3> guide = with_caps(task.guide, closed, static_cast<float>(std::sqrt(area / guide_area)));
  const MeshHierarchy hierarchy =
      build_hierarchy(std::move(closed.rings), claimed_areas(task, metric.size(), square(spacing)), task.outside,
                      metric, guide, static_cast<int>(landmarks_within_reach * area / (pi * reach * reach)));
  DistanceFit fit(Mesh(Buffer<Int3>(device, task.faces), static_cast<int>(metric.size())), metric, hierarchy, reach,
                  task.softness);
  const RestShapes rest{
      {device, reordered(metric, hierarchy.original)}, {device, reordered(guide, hierarchy.original)}, area};
  // No step folds a triangle, but a wild shape can squeeze some below what single precision resolves. Then the map is
  // made again with more even triangles, at last with no regard to the shape.
  for (const float evenness : {0.15F, 1.F, 10.F}) {
    const ElasticState state = lay_out(hierarchy, rest, fit, domain, task, evenness);
    const std::vector<Vec3> points = state.points.download();
    if (!is_unfolded(hierarchy.levels.back().colours, domain, points)) continue;
    Embedding result = in_input_order(points, hierarchy, task, domain);
    result.distance_error_percent = fit.error_percent(state);
    return result;
  }
  throw Error("the mesh is too drawn out for single precision to hold it unfolded; remesh it");
}

}  // namespace gyrus
