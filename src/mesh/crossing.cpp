#include "mesh/crossing.h"

#include "compute/primitives.h"
#include "mesh/crossing_kernels.h"

namespace gyrus {

/// Serves for any state of the mesh in which each vertex lies between `from` and `to`.
class FaceGrid {
 public:
  FaceGrid(const Mesh& mesh, View<const Vec3> from, View<const Vec3> to) {
    Device& device = mesh.device();
    Buffer<FaceBox> boxes(device, mesh.face_count());
    launch(device, mesh.face_count(), BoundMovingFaces{mesh.faces, from, to, boxes});
    const Bounds bounds = bounds_of(device, to);
    const Vec3 extent = bounds.high - bounds.low;
    const auto usual_edge = static_cast<float>(std::sqrt(2 * total_area(mesh, to) / std::max(mesh.face_count(), 1)));
    const float cell = std::max({1.8F * usual_edge, length(extent) / 300, 1e-3F});
    view_ = {bounds.low, 1 / cell, (extent / cell).as<int>() + Int3{1, 1, 1}};

    auto counts = filled<i32>(device, view_.size.x * view_.size.y * view_.size.z);
    launch(device, mesh.face_count(), SortFacesIntoCells{view_, boxes, counts, {}});
    start_ = exclusive_scan(device, counts);
    entries_ = Buffer<FaceInCell>(device, start_.download_one(counts.size()));
    view_.start = start_;
    view_.entries = entries_;
    fill(counts, 0);
    launch(device, mesh.face_count(), SortFacesIntoCells{view_, boxes, counts, entries_});
  }

  const FaceGridView& view() const { return view_; }

 private:
  Buffer<i32> start_;
  Buffer<FaceInCell> entries_;
  FaceGridView view_;
};

Buffer<i32> mark_crossings(const Mesh& mesh, View<const Vec3> points) {
  auto marked = filled<i32>(mesh.device(), mesh.vertex_count());
  const FaceGrid grid(mesh, points, points);
  launch(mesh.device(), mesh.face_count(), MarkCrossings{mesh.faces, points, grid.view(), {}, {}, {}, marked});
  return marked;
}

namespace {

int count_marks(const Buffer<i32>& marked) {
  return static_cast<int>(sum(marked.device(), marked.size(), CountVertexMarks{marked})[0]);
}

}  // namespace

int count_crossing_vertices(const Mesh& mesh, View<const Vec3> points) {
  return count_marks(mark_crossings(mesh, points));
}

int remove_crossings(const Mesh& mesh, Buffer<Vec3>& points) {
  constexpr int most_rounds = 40;
  Device& device = mesh.device();

  Buffer<i32> wider(device, mesh.vertex_count());
  Buffer<Vec3> smoothed(device, mesh.vertex_count());
  for (int round = 0;; ++round) {
    Buffer<i32> marked = mark_crossings(mesh, points);
    const int count = count_marks(marked);
    if (count == 0 || round == most_rounds) return count;
    for (int ring = 0; ring < (round + 2) / 4; ++ring) {
      launch(device, mesh.vertex_count(), SpreadVertexMarks{mesh.neighbours, marked, wider});
      marked.swap(wider);
    }
    for (int step = 0; step < 2 + 2 * round; ++step) {
      launch(device, mesh.vertex_count(), SmoothMarkedVertices{mesh.neighbours, marked, points, smoothed});
      points.swap(smoothed);
    }
  }
}

CrossingGuard::CrossingGuard(const Mesh& mesh, View<const Vec3> obstacle) : mesh_(mesh), obstacle_(obstacle) {
  if (!obstacle.empty()) obstacle_grid_ = std::make_unique<FaceGrid>(mesh, obstacle, obstacle);
}

CrossingGuard::~CrossingGuard() = default;

// Each pass moves some vertex back, and none can go back more than three times, so it ends: at worst in `from`.
bool CrossingGuard::restrain(View<const Vec3> from, Buffer<Vec3>& to) const {
  Device& device = mesh_.device();
  const FaceGrid grid(mesh_, from, to);
  const FaceGridView obstacle_grid = obstacle_grid_ ? obstacle_grid_->view() : FaceGridView{};
  Buffer<u8> active;
  auto marked = filled<i32>(device, mesh_.vertex_count());
  auto retreats = filled<u8>(device, mesh_.vertex_count());
  Buffer<u8> moved(device, mesh_.vertex_count());
  Buffer<i32> any_moved(device, 1);
  auto inherited = filled<i32>(device, 1);
  do {
    fill(any_moved, 0);
    launch(device, mesh_.face_count(),
           MarkCrossings{mesh_.faces, to, grid.view(), obstacle_, obstacle_grid, active, marked, from, inherited});
    launch(device, mesh_.vertex_count(), RetreatMarkedVertices{from, to, marked, retreats, moved, any_moved});
    if (active.empty()) active = Buffer<u8>(device, mesh_.face_count());
    launch(device, mesh_.face_count(), ActivateFacesOfVertices{mesh_.faces, moved, active});
  } while (any_moved.download_one() != 0);
  return inherited.download_one() == 0;
}

void smooth_without_crossing(const Mesh& mesh, Buffer<Vec3>& points, int steps) {
  constexpr int steps_per_check = 3;
  const CrossingGuard guard(mesh);
  for (; steps > 0; steps -= steps_per_check) {
    const Buffer<Vec3> before = points.clone();
    smooth(mesh, points, std::min(steps, steps_per_check));
    guard.restrain(before, points);
  }
}

}  // namespace gyrus
