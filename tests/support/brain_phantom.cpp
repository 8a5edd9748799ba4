#include "support/brain_phantom.h"

#include "compute/random.h"
#include "segmentation/atlas_training.h"
#include "support/back_ends.h"
#include "support/phantoms.h"
#include "volume/aseg_labels.h"

namespace gyrus::test {
namespace {

constexpr int skull = -1, scalp = -2;

bool inside(Vec3d p, Vec3d centre, Vec3d radii) {
  const Vec3d d = p - centre;
  return square(d.x / radii.x) + square(d.y / radii.y) + square(d.z / radii.z) < 1;
}

/// By the left side's numbers.
int tissue_at(Vec3d p, const BrainPhantom& phantom) {
  p.x = std::abs(p.x);
  if (inside(p, {13, 8, 14}, Vec3d{7, 24, 8} * phantom.ventricle_size)) return aseg::left_ventricle;
  if (inside(p, {16, -10, -8}, {11, 15, 10})) return 10;
  if (phantom.with_lesion && inside(p, {32, -20, 16}, {8, 8, 8})) return aseg::left_hypointensity;
  if (inside(p, {0, 0, 6}, {50, 64, 40})) return aseg::left_white;
  if (inside(p, {0, -38, -40}, {36, 24, 18})) return 8;
  if (inside(p, {0, 0, 6}, {58, 72, 48})) return aseg::left_cortex;
  if (!phantom.with_head) return 0;
  if (inside(p, {0, -3, 0}, {66, 82, 66})) return skull;
  return inside(p, {0, -3, 0}, {72, 88, 72}) ? scalp : 0;
}

float intensity_of(int tissue) {
  constexpr std::array<std::pair<int, float>, 8> levels{
      {{2, 110}, {3, 70}, {4, 25}, {8, 75}, {10, 88}, {78, 65}, {skull, 15}, {scalp, 100}}};
  const auto* found = std::ranges::find(levels, tissue, &std::pair<int, float>::first);
  return found == levels.end() ? 0 : found->second;
}

}  // namespace

Geometry BrainPhantom::grid() { return grid_of({64, 64, 72}, 3); }

Image<i32> BrainPhantom::labels(Device& device) const {
  const Affined to_scanner = grid().voxel_to_scanner();
  return paint<i32>(device, grid(), [&](Int3 voxel) {
    const Vec3d p = deformation(to_scanner(voxel.as<double>()));
    const int label = std::max(tissue_at(p, *this), 0);
    return p.x > 0 ? aseg::mirrored(label) : label;
  });
}

Image<float> BrainPhantom::scan(Device& device) const {
  const Affined to_scanner = grid().voxel_to_scanner();
  u64 index = 0;
  return paint<float>(device, grid(), [&](Int3 voxel) {
    const Vec3d p = to_scanner(voxel.as<double>());
    const float level = intensity_of(tissue_at(deformation(p), *this));
    return level == 0 ? 0 : (level + noise * random_normal(7, index++)) * (1 + bias * p.z / 100);
  });
}

const Gca& phantom_atlas() {
  static const Gca atlas = [] {
    AtlasTrainer trainer(BrainPhantom::grid(), {.prior_spacing = 1, .node_spacing = 2, .symmetric = true});
    for (const Vec3d shift : {Vec3d{}, {1.5, 1.5, 1.5}, {1.5, -1.5, -1.5}, {1, 2, -2}, {1, -2, 2}}) {
      const BrainPhantom phantom{
          .deformation = [=](Vec3d p) { return p + shift; }, .with_head = true, .with_lesion = shift == Vec3d{}};
      trainer.add(phantom.scan(cpu()), phantom.labels(cpu()), Warp::linear({}), shift == Vec3d{} ? 1 : 4);
    }
    return trainer.finish(cpu());
  }();
  return atlas;
}

double dice(const std::vector<i32>& a, const std::vector<i32>& b, int label) {
  double shared = 0;
  for (size_t k = 0; k < a.size(); ++k) shared += a[k] == label && b[k] == label ? 1 : 0;
  return 2 * shared / static_cast<double>(std::ranges::count(a, label) + std::ranges::count(b, label));
}

}  // namespace gyrus::test
