// A ball grows inside the object and another shrinks onto it, both through simple points and surest voxels first
// (Han et al. 2002; Bazin and Pham 2007). What the first cannot reach are the possible cuts, and what the second
// cannot shed are the possible fills. The cheapest of them are made, until no handle is left.
#include "surface/voxel_topology.h"

#include "surface/voxel_topology_kernels.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/volume.h"

namespace gyrus {
namespace {

using Voxels = std::vector<u8>;

/// Moves `shape` towards `target` wherever that is sure enough for the order not to matter. That is all but the
/// outermost layer. Going on would let two fronts meet in a thick part, and the seam between them can never move.
void deform_in_bulk(Mask& shape, const Mask& target, const Image<u8>& certainty) {
  constexpr int sweeps_per_check = 4;
  Device& device = shape.device();
  const int run = device.is_gpu() ? 1 : 16;
  const Int3 extent{(shape.size().x / 2 + run - 1) / run, shape.size().y / 2, shape.size().z / 2};
  const Int3 runs{2 * extent.x, shape.size().y, shape.size().z};
  Buffer<u8> finished(device, i64{runs.x} * runs.y * runs.z);
  Buffer<i32> changed(device, 1);
  for (const int least_certainty : {240, 215}) {
    fill(finished, 0);
    const auto sweep = device.record([&] {
      fill(changed, 0);
      for (int step = 0; step < 8 * sweeps_per_check; ++step) {
        const Int3 parity{step % 2, step / 2 % 2, step / 4 % 2};
        launch(device, extent,
               FlipSimpleVoxels{shape, target, certainty, least_certainty, parity, run, {finished, runs}, changed});
      }
    });
    do sweep();
    while (changed.download_one() != 0);
  }
}

/// The doubtful voxels, which decide where each cut and fill lies, and so are taken strictly one at a time.
class DefectSolver {
 public:
  DefectSolver(const Image<u8>& certainty, const Image<float>& evidence)
      : size_(certainty.size()), certainty_(certainty.voxels.download()), evidence_(evidence.voxels.download()) {
    for (int k = 0; k < 27; ++k) steps_[k] = ((k / 9 - 1) * size_.y + k / 3 % 3 - 1) * size_.x + k % 3 - 1;
    for (unsigned pattern = 0; pattern < 256; ++pattern) {
      const digital::CornerSheets sheets(pattern);
      euler_quarters_[pattern] = 4 * sheets.count() - sheets.faces();
    }
  }

  /// Moves `shape` as far towards `target` as its topology allows.
  void deform(Voxels& shape, const Voxels& target) const {
    std::array<std::vector<int>, 256> queues;
    std::array<size_t, 256> heads{};
    std::vector<bool> queued(shape.size());
    int level = 0;
    const auto offer = [&](int voxel) {
      if (shape[voxel] == target[voxel] || queued[voxel]) return;
      queued[voxel] = true;
      queues[certainty_[voxel]].push_back(voxel);
      level = std::max<int>(level, certainty_[voxel]);
    };
    for (const int voxel : differences(shape, target)) offer(voxel);
    while (level >= 0) {
      if (heads[level] == queues[level].size()) {
        --level;
        continue;
      }
      const int voxel = queues[level][heads[level]++];
      queued[voxel] = false;
      if (!digital::is_simple(block_around(&shape[voxel], size_))) continue;
      shape[voxel] = target[voxel];
      for (const int step : steps_) offer(voxel + step);
    }
  }

  /// Makes the cuts and fills that remove a handle, cheapest first. Returns whether there were any. With
  /// `patient`, long ones wait for a round without short ones, which may leave little of them to do.
  bool repair(Voxels& object, const Voxels& inner, const Voxels& outer, bool patient) const {
    std::vector<Repair> repairs;
    add_repairs(object, inner, repairs);
    add_repairs(object, outer, repairs);
    std::ranges::stable_sort(repairs, {}, &Repair::cost_per_handle);
    bool any = false;
    for (const Repair& repair : repairs) {
      if (patient && any && repair.voxels.size() >= long_seam) continue;
      if (flip(object, repair.voxels) > 0) {
        any = true;
      } else {
        flip(object, repair.voxels);
      }
    }
    return any;
  }

  /// Growth through simple points can lock itself out of a knot of voxels that hides no handle. This takes in such
  /// knots whole. `solidify` keeps a set's main piece and fills its cavities.
  template <class Solidify>
  void take_in_knots(Voxels& ball, const Voxels& target, const Solidify& solidify) const {
    constexpr size_t smallest_knot = 8;
    for (const std::vector<int>& group : differing_groups(target, ball)) {
      if (group.size() < smallest_knot) continue;
      Voxels grown = ball;
      if (flip(grown, group) != 0) continue;
      grown = solidify(grown);
      const std::vector<int> changes = differences(ball, grown);
      if (flip(ball, changes) != 0) flip(ball, changes);
    }
  }

  /// Where two fronts of the ball met in a sheet, the seam should close once the sheet's hole is filled, but it can
  /// jam. This draws the fronts back and lets them meet anew, for as long as that leaves less undone.
  void loosen_seams(Voxels& ball, const Voxels& target) const {
    for (int reach = 1; reach <= 3; ++reach) {
      std::vector<int> front;
      for (const std::vector<int>& group : differing_groups(target, ball)) {
        if (group.size() >= long_seam) front.insert(front.end(), group.begin(), group.end());
      }
      if (front.empty()) return;
      Voxels drawn_back = ball;
      for (int layer = 0; layer < reach; ++layer) {
        for (const int voxel : std::exchange(front, {})) {
          for (const int step : steps_) {
            if (std::exchange(drawn_back[voxel + step], 0) != 0) front.push_back(voxel + step);
          }
        }
      }
      Voxels regrown = ball;
      deform(regrown, drawn_back);
      deform(regrown, target);
      if (differences(regrown, target).size() < differences(ball, target).size()) ball = std::move(regrown);
    }
  }

 private:
  static constexpr size_t long_seam = 16;

  struct Repair {
    std::vector<int> voxels;
    float cost_per_handle = 0;
  };

  static std::vector<int> differences(const Voxels& a, const Voxels& b) {
    std::vector<int> found;
    for (auto at = std::mismatch(a.begin(), a.end(), b.begin()); at.first != a.end();
         at = std::mismatch(at.first + 1, a.end(), at.second + 1))
      found.push_back(static_cast<int>(at.first - a.begin()));
    return found;
  }

  /// The connected groups of voxels, each on one side, where `ball` differs from `object`.
  std::vector<std::vector<int>> differing_groups(const Voxels& object, const Voxels& ball) const {
    std::vector<std::vector<int>> groups;
    std::vector<bool> seen(object.size());
    for (const int first : differences(object, ball)) {
      if (seen[first]) continue;
      seen[first] = true;
      std::vector<int>& group = groups.emplace_back(1, first);
      for (size_t next = 0; next < group.size(); ++next) {
        for (const int step : steps_) {
          const int other = group[next] + step;
          if (seen[other] || object[other] != object[first] || ball[other] != ball[first]) continue;
          seen[other] = true;
          group.push_back(other);
        }
      }
    }
    return groups;
  }

  void add_repairs(Voxels& object, const Voxels& ball, std::vector<Repair>& repairs) const {
    for (std::vector<int>& group : differing_groups(object, ball)) {
      float cost = 0;
      for (const int voxel : group)
        cost += std::max(0.05F, 0.4F + (object[voxel] != 0 ? evidence_[voxel] : -evidence_[voxel]));
      const int handles = flip(object, group);
      flip(object, group);
      if (handles > 0) repairs.push_back({std::move(group), cost / static_cast<float>(handles)});
    }
  }

  /// Returns how many handles that removes, judged by the Euler number of the object's surface.
  int flip(Voxels& object, const std::vector<int>& voxels) const {
    int quarters = 0;
    for (const int voxel : voxels) {
      const digital::Block block = block_around(&object[voxel], size_);
      quarters += euler_quarters_around(block ^ digital::centre) - euler_quarters_around(block);
      object[voxel] ^= 1U;
    }
    return quarters / 8;
  }

  int euler_quarters_around(digital::Block block) const {
    int total = 0;
    for (const unsigned first : {0, 1, 3, 4, 9, 10, 12, 13}) {
      const digital::Block b = block >> first;
      total += euler_quarters_[(b & 3U) | (b >> 3U & 3U) << 2U | (b >> 9U & 3U) << 4U | (b >> 12U & 3U) << 6U];
    }
    return total;
  }

  Int3 size_;
  Voxels certainty_;
  std::vector<float> evidence_;
  std::array<int, 27> steps_{};
  std::array<int, 256> euler_quarters_{};
};

}  // namespace

Mask make_ball(const Mask& object, const Image<float>& evidence) {
  constexpr int most_rounds = 6;
  Device& device = object.device();
  const auto on_device = [&](const Voxels& voxels) { return Mask(object.geometry, Buffer<u8>(device, voxels)); };

  const auto solidify = [&](const Voxels& voxels) {
    const Mask outside = inverted(largest_component(on_device(voxels)));
    return inverted(largest_component(outside, Connectivity::edges)).voxels.download();
  };

  const Mask solid = fill_holes(largest_component(object));
  const double voxel_mm = std::cbrt(object.geometry.voxel_volume());
  Image<u8> certainty(device, object.geometry);
  launch(device, solid.count(),
         RateCertainty{solid, gaussian_blur(convert<float>(solid), voxel_mm), evidence, certainty});
  auto seed = filled<u64>(device, 1);
  launch(device, solid.count(), FindSurestVoxel{solid, certainty, seed});
  Mask inner_start(device, object.geometry);
  Mask outer_start(device, object.geometry);
  launch(device, solid.size(), StartBalls{seed, inner_start, outer_start});
  deform_in_bulk(inner_start, solid, certainty);
  deform_in_bulk(outer_start, solid, certainty);

  const DefectSolver solver(certainty, evidence);
  const Voxels original = solid.voxels.download();
  Voxels inner = inner_start.voxels.download();
  Voxels outer = outer_start.voxels.download();
  Voxels repaired = original;
  solver.deform(inner, repaired);
  solver.take_in_knots(inner, repaired, solidify);
  for (int round = 0; round < most_rounds && inner != repaired; ++round) {
    solver.deform(outer, repaired);
    if (!solver.repair(repaired, inner, outer, round < most_rounds / 2)) break;
    repaired = solidify(repaired);
    solver.deform(inner, repaired);
    solver.loosen_seams(inner, repaired);
    solver.take_in_knots(inner, repaired, solidify);
  }
  // The inner ball is a ball whatever happened above. It now gives back the changes that proved needless, and
  // swallows pockets that open only through a voxel's edge, where the mesh would have a doubled edge.
  solver.deform(inner, original);
  solver.deform(inner, fill_holes(on_device(inner)).voxels.download());
  return on_device(inner);
}

}  // namespace gyrus
