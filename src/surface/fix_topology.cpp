#include "surface/fix_topology.h"

#include <map>

#include "base/error.h"
#include "mesh/crossing.h"
#include "mesh/enclosure.h"
#include "mesh/topology.h"
#include "surface/fix_topology_kernels.h"
#include "surface/tessellate.h"
#include "surface/voxel_topology.h"
#include "volume/components.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

void require_closed(const Surface& surface) {
  for (const CountedEdge& edge : list_edges(surface.faces, static_cast<int>(surface.vertices.size()))) {
    if (edge.faces % 2 != 0) {
      throw Error(
          "the surface is open between vertices {} and {}, so it has no inside; make it again with mri_tessellate",
          edge.low, edge.high);
    }
  }
}

Box box_around(const Bounds& bounds, const Geometry& grid) {
  const Affined to_voxels = grid.voxel_to_surface().inverse();
  const Vec3 a = to_voxels(bounds.low.as<double>()).as<float>();
  const Vec3 b = to_voxels(bounds.high.as<double>()).as<float>();
  const Box box{floor_to_int(each_min(a, b)), floor_to_int(each_max(a, b)) + Int3{2, 2, 2}};
  if (box.grown(-2).within(grid.size).size() != box.grown(-2).size())
    throw Error("the surface reaches outside the volume; give the volumes that it was made from");
  return box.grown(2);
}

/// Around lesions and the temporal horn, and in the sheet that lines the hippocampus and the amygdala. A hole there
/// would otherwise be mended by cutting through the temporal lobe.
Mask where_white_may_hide(const Image<i32>& labels) {
  constexpr double around_damage_mm = 4, sheet_mm = 1.8;
  const Mask grey = where_labels(labels, {17, 18, 53, 54});
  const Mask near = either(dilate(where_labels(labels, {5, 44, 77, 78, 79}), around_damage_mm), dilate(grey, sheet_mm));
  return without(near, either(grey, where_labels(labels, {5, 44})));
}

Image<float> white_evidence(const Mask& object, const Image<float>& brain, const Image<u8>& white, const Mask& hidden) {
  Device& device = object.device();
  const auto total = sum(device, object.size(), SumBorderIntensities{object, white, brain});
  const auto inside = static_cast<float>(total[0] / std::max(total[1], 1.0));
  const auto outside = static_cast<float>(total[2] / std::max(total[3], 1.0));
  Image<float> evidence(device, object.geometry);
  launch(device, object.count(),
         WeighWhiteEvidence{brain, object, white, hidden, (inside + outside) / 2,
                            std::max(0.7F * (inside - outside), 1.F), evidence});
  return evidence;
}

/// Changes that nearly touch count as one defect.
void number_defects(const Mask& changed, View<const Vec3> points, const Affined& to_voxels, FixedTopology& result) {
  Device& device = changed.device();
  const double voxel_mm = std::cbrt(changed.geometry.voxel_volume());
  Buffer<i32> found(device, points.size());
  launch(device, points.size(),
         FindDefectsAtVertices{points, to_voxels.as<float>(),
                               connected_components(dilate(changed, 1.1 * voxel_mm), Connectivity::corners), found});
  result.defect_of_vertex = found.download();
  std::map<int, int> numbers;
  for (int& number : result.defect_of_vertex) {
    if (number != 0) number = numbers.try_emplace(number, static_cast<int>(numbers.size()) + 1).first->second;
  }
  result.defect_count = static_cast<int>(numbers.size());
}

bool lies_on_voxel_corners(const Surface& surface, const Affined& to_voxels) {
  return std::ranges::all_of(surface.vertices, [to = to_voxels.as<float>()](Vec3 vertex) {
    const Vec3 corner = to(vertex) + Vec3{0.5F, 0.5F, 0.5F};
    return length(corner - round_to_int(corner).as<float>()) < 0.02F;
  });
}

/// For an input that was smoothed or remeshed: brings the new mesh from the voxels' faces back onto it.
void project_onto(const Mesh& mesh, Buffer<Vec3>& points, const Mesh& target, View<const Vec3> target_points,
                  float voxel_mm) {
  Device& device = mesh.device();
  const PointGrid grid(device, target_points, 2 * voxel_mm);
  const Buffer<Vec3> target_normals = vertex_normals(target, target_points);
  const float winding = enclosed_volume(target, target_points) < 0 ? -1 : 1;
  const CrossingGuard guard(mesh);
  for (int round = 0; round < 3; ++round) {
    const Buffer<Vec3> before = points.clone();
    smooth(mesh, points, 1);
    launch(device, points.size(),
           ProjectOntoSurface{grid, target_points, target_normals, target.faces, target.faces_at,
                              vertex_normals(mesh, points), winding, voxel_mm, points});
    guard.restrain(before, points);
  }
}

}  // namespace

bool is_sphere(const Surface& surface) {
  const int count = static_cast<int>(surface.vertices.size());
  if (std::ssize(surface.faces) != 2 * i64{count} - 4) return false;
  std::vector<int> start(count + 1);
  for (const Int3 face : surface.faces) {
    for (int k = 0; k < 3; ++k) ++start[face[k] + 1];
  }
  for (int v = 0; v < count; ++v) start[v + 1] += start[v];
  std::vector<std::pair<int, int>> rims(start.back());
  std::vector<int> slot(start.begin(), start.end() - 1);
  for (const Int3 face : surface.faces) {
    for (int k = 0; k < 3; ++k) rims[slot[face[k]]++] = {face[(k + 1) % 3], face[(k + 2) % 3]};
  }
  // The far edges of each vertex's faces must chain into a single loop.
  for (int v = 0; v < count; ++v) {
    const auto rim = std::span(rims).subspan(start[v], start[v + 1] - start[v]);
    if (rim.size() < 3) return false;
    auto edge = rim.begin();
    for (size_t step = 1; step <= rim.size(); ++step) {
      edge = std::ranges::find(rim, edge->second, &std::pair<int, int>::first);
      if (edge == rim.end() || (edge == rim.begin()) != (step == rim.size())) return false;
    }
  }
  return find_pieces(surface.faces, count).count == 1;
}

FixedTopology fix_topology(const Surface& surface, const Image<float>& brain, const Image<u8>& white,
                           const Image<i32>& labels) {
  Device& device = brain.device();
  if (surface.faces.empty()) throw Error("the surface has no faces; make it again with mri_tessellate");
  require_closed(surface);
  const Buffer<Vec3> points(device, surface.vertices);
  const Buffer<Int3> faces(device, surface.faces);
  FixedTopology result{.surface = surface, .defect_of_vertex = std::vector<i32>(surface.vertices.size())};
  if (is_sphere(surface)) {
    const Mesh mesh(device, surface);
    if (enclosed_volume(mesh, points) > 0 && count_crossing_vertices(mesh, points) == 0) return result;
  }

  const Box box = box_around(bounds_of(device, points), white.geometry);
  const Affined to_surface = white.geometry.voxel_to_surface() * Affined::translation(box.low.as<double>());
  const Mask object = enclosed_voxels(faces, points, white.geometry.cropped(box), to_surface.inverse());
  if (measure_mask(object).voxels == 0) throw Error("the surface encloses no voxel; make it again with mri_tessellate");
  const Mask hidden = labels.empty() ? Mask() : where_white_may_hide(crop(labels, box));
  const Mask ball = make_ball(object, white_evidence(object, crop(brain, box), crop(white, box), hidden));

  const Mask cut = without(object, ball);
  const Mask added = without(ball, object);
  result.voxels_cut = measure_mask(cut).voxels;
  result.voxels_filled = measure_mask(added).voxels;
  number_defects(either(cut, added), points, to_surface.inverse(), result);

  Surface fixed = tessellate(ball, to_surface, Contacts::parted);
  const Mesh mesh(device, fixed);
  Buffer<Vec3> placed(device, fixed.vertices);
  if (!lies_on_voxel_corners(surface, to_surface.inverse())) {
    project_onto(mesh, placed, Mesh(device, surface), points,
                 static_cast<float>(std::cbrt(white.geometry.voxel_volume())));
    fixed.vertices = placed.download();
  }
  if (!is_sphere(fixed) || count_crossing_vertices(mesh, placed) != 0)
    throw Error("its defects could not all be repaired; correct wm.mgz where it is most tangled, and run again");
  result.surface.vertices = std::move(fixed.vertices);
  result.surface.faces = std::move(fixed.faces);
  result.surface.geometry = white.geometry;
  return result;
}

}  // namespace gyrus
