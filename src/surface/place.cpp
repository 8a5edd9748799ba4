// Each round reads the intensity along every normal, aims the vertex at the border found there, relaxes the mesh
// towards those aims, and then takes back whatever made a crossing.
#include "surface/place.h"

#include <cstdlib>

#include "base/error.h"
#include "mesh/crossing.h"
#include "surface/border_kernels.h"
#include "surface/place_kernels.h"
#include "volume/filter.h"
#include "volume/morphology.h"
#include "volume/resample.h"
#include "volume/volume.h"

namespace gyrus {
Tune tune() {
  Tune T{};
  const std::vector<std::pair<int, float>> defaults{
      {0, 0.1},   {1, 0.5}, {2, 2},    {3, 0},     {4,.04},    {5, 2},    {6, 4},     {7, 0.4},   {8, 0.4},  {9,.1},
      {10, 2},    {11, 6},  {12, 0.2}, {13, 0.05}, {14, 0.2}, {15, 2},   {16, 0.7},  {17, 0.55}, {18, 1.2}, {19, 0},
      {20, 0.15}, {21, 1},  {22, 0.3}, {23, 0.5},  {24, 0.4}, {25, 0.4}, {26, 0.02}, {27, 0.3},  {28, 0.3}, {29, 5},
      {30, 1},    {31, 2},  {32, 10},  {33, 0.1},  {34, 0},   {35, 0},   {36,0},{40,.03},{41,.15},{37,1},{44,5},{45,5},{38,0},{39,.7},{42,0.25},{43,0.2}};
  for (auto [k, v] : defaults) T[k] = v;
  T[47]=.1;T[40]=0;T[48]=.15;T[49]=5;T[50]=-1;T[51]=1;T[52]=3;T[46]=1.5;T[37]=2;T[13]=.12;T[14]=.4;T[18]=.75;T[17]=.55;T[26]=0;T[29]=5.5;T[11]=7;T[25]=.3;T[24]=.25;T[28]=.5;T[44]=10;T[32]=12;T[20]=.3;T[30]=0;T[23]=1;
  T[48]=.2;T[49]=3.5;T[50]=.15;T[16]=.3;T[29]=6.5;T[11]=8;T[22]=.1;T[36]=1;T[53]=1;T[54]=0;T[55]=2;
if (const char* text = std::getenv("TUNE"))
    for (const auto& word : split(text, ","))
      T[*parse_integer(split(word, "=")[0])] = *parse_number(split(word, "=")[1]);
  return T; }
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

/// The steps that the white and the pial surface share.
class MovingSurface {
 public:
  MovingSurface(const Mesh& mesh, Buffer<Vec3>& points, const Buffer<u8>& movable)
      : normals(mesh.device(), points.size()),
        profiles(mesh.device(), points.size()),
        offsets(mesh.device(), points.size()),
        mesh_(mesh),
        points_(points),
        movable_(movable),
        umbrellas_(mesh.device(), points.size()),
        aims_(mesh.device(), points.size()) {}

  void read_profiles(const Image<float>& image, const Affine& to_voxels) {
    update_vertex_normals(mesh_, points_, normals);
    launch(mesh_.device(), points_.size(), SampleProfiles{image, to_voxels, points_, normals, profiles});
  }

  /// Towards `offsets`, by at most `stride` mm.
  void relax(float stride, const Stiffness& stiffness, int steps) {
    const float clearance_mm = tune()[33];
    Device& device = mesh_.device();
    const PointGrid grid(device, points_, 1.6F);
    launch(device, points_.size(), LimitAims{grid, points_, normals, offsets, stride, clearance_mm, aims_});
    for (int step = 0; step < steps; ++step) {
      launch(device, points_.size(), FindUmbrellaVectors{mesh_.neighbours, points_, umbrellas_});
      launch(device, points_.size(),
             RelaxTowardsAims{mesh_.neighbours, umbrellas_, normals, aims_, movable_, stiffness, points_});
    }
  }

  Buffer<Vec3> normals;
  Buffer<Profile1d> profiles;
  /// How far each vertex should move along its normal.
  Buffer<float> offsets;

 private:
  const Mesh& mesh_;
  Buffer<Vec3>& points_;
  const Buffer<u8>& movable_;
  Buffer<Vec3> umbrellas_;
  Buffer<NormalAim> aims_;
};

BorderLevels levels_of(const CortexIntensities& found) { return {found.white, found.grey, found.fluid}; }

}  // namespace

Buffer<float> sample_along_normals(const Mesh& mesh, View<const Vec3> points, const Image<float>& image,
                                   float offset_mm, View<const float> lengths, float share) {
  Buffer<float> values(mesh.device(), points.size());
  launch(mesh.device(), points.size(),
         SampleAlongNormals{image, image.geometry.voxel_to_surface().inverse().as<float>(), points,
                            vertex_normals(mesh, points), offset_mm, lengths, share, values});
  return values;
}

void clear_vertices_beside(Buffer<u8>& flags, View<const Vec3> points, const Image<u8>& volume, u8 value) {
  launch(volume.device(), points.size(), ClearVerticesBesideValue{volume, value, volume.geometry.voxel_to_surface().inverse().as<float>(), points, flags});
}

CortexIntensities measure_cortex_intensities(const Mesh& mesh, View<const Vec3> points, const Image<float>& brain,
                                             const Image<u8>& segmented) {
  Buffer<Vec3> smoothed(mesh.device(), points.size());
  smoothed.copy_from(points);
  smooth(mesh, smoothed, 2);
  auto counted = filled<u8>(mesh.device(), points.size(), 1);
  if (!segmented.empty()) clear_vertices_beside(counted, points, segmented, filled_from_labels);
  const auto at = [&](float offset_mm) {
    return histogram(mesh.device(), sample_along_normals(mesh, smoothed, brain, offset_mm), {0, 256}, 1024, counted);
  };
  const auto spread = [](const Histogram& counts) { return (counts.quantile(0.75) - counts.quantile(0.25)) / 1.349F; };
  const Histogram white = at(-1.25F);
  // Grey matter is the flattest part of the typical profile, which lies nearer in a thin cortex.
  std::vector<Histogram> outside;
  for (const float offset_mm : {0.5F, 0.8F, 1.1F, 1.4F, 1.7F}) outside.push_back(at(offset_mm));
  const auto fall = [&](int k) { return outside[k - 1].quantile(0.5) - outside[k + 1].quantile(0.5); };
  const Histogram& grey = outside[std::ranges::min({3, 2, 1}, {}, fall)];
  CortexIntensities found{white.quantile(0.5), spread(white), grey.quantile(0.5), spread(grey)};
  if (found.white < found.grey + 2)
    throw Error(
        "the scan is no brighter inside the surface than outside it; give a normalised T1 scan and its own surface");
  // Few samples are pure fluid, and some are masked to 0, so its level is held to what T1 contrast allows.
  found.fluid = std::clamp(std::min(at(4).quantile(0.08F), at(5.5F).quantile(0.15F)), 0.25F * found.grey, 0.5F * found.grey);
  return found;
}

bool place_white(const Mesh& mesh, Buffer<Vec3>& points, const Buffer<u8>& movable, const PlacementScan& scan,
                 WhiteStart start) {
  const Tune T = tune();
  Device& device = mesh.device();
  const BorderLevels levels = levels_of(scan.intensities);
  const Neighbourhood near(device, points, scan.brain.geometry);
  Image<float> image = crop(scan.brain, near.box);
  const Image<u8> white = scan.white.empty() ? Image<u8>(device, image.geometry, 0) : crop(scan.white, near.box);
  launch(device, image.count(), PrepareWhiteImage{white, levels, image});
  if (T[34] > 0) image = gaussian_blur(image, T[34]);

  MovingSurface surface(mesh, points, movable);
  const CrossingGuard guard(mesh);
  Buffer<Vec3> borders(device, points.size());
  bool is_clear = true;
  const int checks = start == WhiteStart::rough ? static_cast<int>(T[52]) : 1;
  for (int check = 0; check < checks; ++check) {
    const Buffer<Vec3> before = points.clone();
    const float reach_mm = check + 1 < checks ? 2 : 1;
    for (int round = 0; round < T[55]; ++round) {
      surface.read_profiles(image, near.to_voxels);
      launch(device, points.size(), FindWhiteBorders{surface.profiles, levels, reach_mm, borders, T});
      Buffer<Vec3> smoothed = borders.clone();
      smooth(mesh, smoothed, static_cast<int>(T[6]));
      launch(device, points.size(), AimAtWhiteLevels{surface.profiles, borders, smoothed, levels, surface.offsets, T});
      smooth(mesh, surface.offsets, static_cast<int>(T[36]));
      surface.relax(0.3F * reach_mm, {T[7], T[8], T[9], T[27]}, static_cast<int>(T[45]));
    }
    if (T[37] < 50) is_clear = guard.restrain(before, points);
  }
  return is_clear;
}

bool place_pial(const Mesh& mesh, Buffer<Vec3>& points, View<const Vec3> white, const Buffer<u8>& movable,
                const PlacementScan& scan) {
  const Tune T = tune();
  Device& device = mesh.device();
  const BorderLevels levels = levels_of(scan.intensities);
  const Neighbourhood near(device, white, scan.brain.geometry);
  Image<float> image = crop(scan.brain, near.box);
  if (!scan.labels.empty()) {
    const Image<i32> labels = crop(scan.labels, near.box);
    Mask cerebrum(device, image.geometry);
    launch(device, image.count(), MarkHemisphereLabels{labels, scan.side, cerebrum});
    launch(device, image.count(), PreparePialImage{labels, distance_to(cerebrum, 4), levels, T[31], T[53], image});
  }
  if (T[35] > 0) image = gaussian_blur(image, T[35]);

  const std::vector<u8> flags = movable.download();
  Buffer<float> most_depth(device, std::vector<float>(flags.begin(), flags.end()));
  smooth(mesh, most_depth, 6);
  Buffer<float> local_grey = sample_along_normals(mesh, white, scan.brain, 1.4F);
  smooth(mesh, local_grey, 30);
  launch(device, points.size(), TaperDepths{most_depth, T[29]});

  MovingSurface surface(mesh, points, movable);
  const CrossingGuard guard(mesh, white);
  const Buffer<Vec3> white_normals = vertex_normals(mesh, white);
  bool is_clear = true;
  Buffer<i32> anchors = count_up(device, points.size());
auto depths = filled<float>(device, points.size());
const int rounds = static_cast<int>(T[32]);
  Buffer<Vec3> before = points.clone();
for (int round = 0; round < rounds; ++round) {
    surface.read_profiles(image, near.to_voxels);
    launch(device, points.size(),
           AimAtPialBorders{surface.profiles, mesh.neighbours, surface.normals, depths, most_depth, local_grey, levels,
                            surface.offsets, T});
    smooth(mesh, surface.offsets, static_cast<int>(T[30]));
    surface.relax(round + 3 < rounds ? T[39] : 0.4F, {T[24], T[25], T[26], T[28], T[38]}, static_cast<int>(T[44]));
    launch(device, points.size(), KeepAboveWhite{mesh.neighbours, white, white_normals, movable, anchors, points, depths});
if ((round + 1) % static_cast<int>(T[37]) != 0) continue;
 is_clear = guard.restrain(before, points); before.copy_from(points);
  }
  return is_clear;
}

}  // namespace gyrus
