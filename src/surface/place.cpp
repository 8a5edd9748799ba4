// Each round reads the intensity along every normal, aims the vertex at the border found there, relaxes the mesh
// towards those aims, and every second one takes back whatever made a crossing.
#include "surface/place.h"

#include "base/error.h"
#include "mesh/crossing.h"
#include "surface/border_kernels.h"
#include "surface/label_guide_kernels.h"
#include "surface/place_kernels.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// The part of the scan that the surface can reach.
struct Neighbourhood {
  Box box;
  Affine to_voxels;

  Neighbourhood(Device& device, View<const Vec3> points, const Geometry& grid) {
    constexpr float margin_mm = 9;
    const Bounds bounds = bounds_of(device, points);
    const Vec3 margin{margin_mm, margin_mm, margin_mm};
    const Affine to_grid = grid.voxel_to_surface().inverse().as<float>();
    const Vec3 a = to_grid(bounds.low - margin);
    const Vec3 b = to_grid(bounds.high + margin);
    box = Box{floor_to_int(each_min(a, b)), floor_to_int(each_max(a, b)) + Int3{2, 2, 2}}.within(grid.size);
    if (box.empty()) throw Error("the surface lies outside the volume; give the volume that it was made from");
    to_voxels = Affine::translation(-box.low.as<float>()) * to_grid;
  }
};

/// How many times as dense the mesh of a scan is as that of a 1 mm scan, for which the constants here are meant.
float mesh_density(const PlacementScan& scan) {
  return static_cast<float>(std::clamp(std::pow(scan.brain.geometry.voxel_volume(), -2.0 / 3), 1.0, 4.0));
}

int scaled(int steps, float by) { return static_cast<int>(std::lround(static_cast<float>(steps) * by)); }

/// The steps that the white and the pial surface share.
class MovingSurface {
 public:
  MovingSurface(const Mesh& mesh, Buffer<Vec3>& points, const Buffer<u8>& movable, View<const Vec3> obstacle,
                float density)
      : normals(mesh.device(), points.size()),
        profiles(mesh.device(), points.size()),
        offsets(mesh.device(), points.size()),
        mesh_(mesh),
        density_(density),
        points_(points),
        movable_(movable),
        umbrellas_(mesh.device(), points.size()),
        aims_(mesh.device(), points.size()),
        guard_(mesh, obstacle),
        last_checked_(points.clone()) {}

  void read_profiles(const Image<float>& image, const Affine& to_voxels) {
    update_vertex_normals(mesh_, points_, normals);
    launch(mesh_.device(), points_.size(), SampleProfiles{image, to_voxels, points_, normals, profiles});
  }

  /// Towards `offsets`, by at most `stride` mm.
  void relax(float stride, Stiffness stiffness, int steps) {
    // The same stiffness in millimetres: on a denser mesh, bending weakens with the square of the density.
    steps = scaled(steps, square(density_));
    stiffness = {stiffness.pull / square(density_), stiffness.bending, stiffness.tension / density_,
                 stiffness.spacing / density_};
    constexpr float clearance_mm = 0.1F;
    Device& device = mesh_.device();
    const PointGrid grid(device, points_, 1.6F);
    launch(device, points_.size(), LimitAims{grid, points_, normals, offsets, stride, clearance_mm, aims_});
    for (int step = 0; step < steps; ++step) {
      launch(device, points_.size(), FindUmbrellaVectors{mesh_.neighbours, points_, umbrellas_});
      launch(device, points_.size(),
             RelaxTowardsAims{mesh_.neighbours, umbrellas_, normals, aims_, movable_, stiffness, points_});
    }
  }

  void take_back_crossings() {
    is_clear_ = guard_.restrain(last_checked_, points_);
    last_checked_.copy_from(points_);
  }

  bool is_clear() const { return is_clear_; }

  Buffer<Vec3> normals;
  Buffer<Profile1d> profiles;
  /// How far each vertex should move along its normal.
  Buffer<float> offsets;

 private:
  const Mesh& mesh_;
  float density_;
  Buffer<Vec3>& points_;
  const Buffer<u8>& movable_;
  Buffer<Vec3> umbrellas_;
  Buffer<NormalAim> aims_;
  CrossingGuard guard_;
  Buffer<Vec3> last_checked_;
  bool is_clear_ = true;
};

BorderLevels levels_of(const CortexIntensities& found) { return {found.white, found.grey, found.fluid}; }

void blend_in_labels(Image<float>& image, const Image<i32>& labels, const BorderLevels& levels) {
  // About a scan's own blur, and little enough that the scan decides wherever it has an edge.
  constexpr double blur_mm = 0.6;
  constexpr float share = 0.15F;
  Image<float> enclosed(image.device(), image.geometry);
  launch(image.device(), image.count(), MarkEnclosedLabels{labels, enclosed});
  launch(image.device(), image.count(), BlendInLabels{gaussian_blur(enclosed, blur_mm), levels, share, image});
}

void level_cortex(Image<float>& image, const Image<i32>& labels) {
  constexpr double blur_mm = 3;
  Device& device = image.device();
  Image<Vec3> totals(device, image.geometry.coarsened(SumPureCortex::block));
  const auto [intensity, voxels] = sum(device, totals.size(), SumPureCortex{image, labels, totals});
  if (intensity > 0)
    launch(device, image.size(),
           LevelCortex{gaussian_blur(totals, blur_mm), static_cast<float>(intensity / voxels), image});
}

/// The hemisphere's labels, and room for cortex around any white matter that a person has added beyond them.
Mask cerebrum_of(const PlacementScan& scan, const Image<i32>& labels, const Box& box) {
  constexpr double cortex_mm = 3;
  Mask cerebrum(labels.device(), labels.geometry);
  launch(labels.device(), labels.count(), MarkHemisphereLabels{labels, scan.side, cerebrum});
  if (scan.white.empty()) return cerebrum;
  const Mask added = threshold(crop(scan.white, box), filled_by_hand);
  return measure_mask(added).voxels > 0 ? either(cerebrum, both(dilate(added, cortex_mm), threshold(labels, 0, 0)))
                                        : std::move(cerebrum);
}

}  // namespace

bool place_white(const Mesh& mesh, Buffer<Vec3>& points, const Buffer<u8>& movable, const PlacementScan& scan,
                 WhiteStart start) {
  constexpr Stiffness stiffness{.pull = 0.4F, .bending = 0.4F, .tension = 0.1F, .spacing = 0.3F};
  constexpr int steps_per_round = 5;
  Device& device = mesh.device();
  const BorderLevels levels = levels_of(scan.intensities);
  const Neighbourhood near(device, points, scan.brain.geometry);
  Image<float> image = crop(scan.brain, near.box);
  const Image<u8> white = scan.white.empty() ? Image<u8>(device, image.geometry, 0) : crop(scan.white, near.box);
  if (scan.detail == LabelDetail::fine) blend_in_labels(image, crop(scan.labels, near.box), levels);
  launch(device, image.count(), PrepareWhiteImage{white, levels, image});

  const float density = mesh_density(scan);
  // Where the steepest fall lies depends on the blur, so finer voxels get that of interpolating 1 mm ones.
  if (density > 1.01F) image = gaussian_blur(image, std::sqrt((1 - 1 / density) / 4));
  MovingSurface surface(mesh, points, movable, {}, density);
  Buffer<Vec3> borders(device, points.size());
  const int rounds = start == WhiteStart::rough ? 6 : 2;
  for (int round = 0; round < rounds; ++round) {
    const float reach_mm = round + 2 < rounds ? 2 : 1;
    surface.read_profiles(image, near.to_voxels);
    launch(device, points.size(), FindWhiteBorders{surface.profiles, levels, reach_mm, borders});
    Buffer<Vec3> smoothed = borders.clone();
    smooth(mesh, smoothed, scaled(4, density));
    launch(device, points.size(), AimAtWhiteLevels{surface.profiles, borders, smoothed, levels, surface.offsets});
    smooth(mesh, surface.offsets, scaled(1, density));
    surface.relax(0.3F * reach_mm, stiffness, steps_per_round);
    if (round % 2 == 1) surface.take_back_crossings();
  }
  return surface.is_clear();
}

bool place_pial(const Mesh& mesh, Buffer<Vec3>& points, View<const Vec3> white, const Buffer<u8>& movable,
                const PlacementScan& scan) {
  // Vertices must slide out of the sulci faster than the banks close over them.
  constexpr Stiffness stiffness{.pull = 0.25F, .bending = 0.3F, .tension = 0, .spacing = 0.5F};
  constexpr int steps_per_round = 10;
  constexpr int rounds = 12;
  constexpr float most_depth_mm = 6.5F;
  Device& device = mesh.device();
  const BorderLevels levels = levels_of(scan.intensities);
  const Neighbourhood near(device, white, scan.brain.geometry);
  Image<float> image = crop(scan.brain, near.box);
  if (!scan.labels.empty()) {
    const Image<i32> labels = crop(scan.labels, near.box);
    if (scan.detail == LabelDetail::fine) level_cortex(image, labels);
    launch(device, image.count(),
           PreparePialImage{labels, distance_to(cerebrum_of(scan, labels, near.box), 3), levels, scan.detail,
                            static_cast<float>(image.geometry.voxel_size.x), image});
  }

  const std::vector<u8> flags = movable.download();
  Buffer<float> most_depths(device, std::vector<float>(flags.begin(), flags.end()));
  const float density = mesh_density(scan);
  smooth(mesh, most_depths, scaled(6, density));
  launch(device, points.size(), TaperDepths{most_depths, most_depth_mm});

  MovingSurface surface(mesh, points, movable, white, density);
  const Buffer<Vec3> white_normals = vertex_normals(mesh, white);
  Buffer<i32> anchors = count_up(device, points.size());
  auto depths = filled<float>(device, points.size());
  const KeepAboveWhite keep_above_white{mesh.neighbours, white, white_normals, movable, anchors, points, depths};
  launch(device, points.size(), keep_above_white);
  for (int round = 0; round < rounds; ++round) {
    surface.read_profiles(image, near.to_voxels);
    launch(device, points.size(),
           AimAtPialBorders{surface.profiles, mesh.neighbours, surface.normals, depths, most_depths, levels,
                            surface.offsets});
    smooth(mesh, surface.offsets, scaled(1, density - 1));
    surface.relax(round + 3 < rounds ? 0.7F : 0.4F, stiffness, steps_per_round);
    launch(device, points.size(), keep_above_white);
    if (round % 2 == 1) surface.take_back_crossings();
  }
  return surface.is_clear();
}

}  // namespace gyrus
