#include "stats/smoothing.h"

#include <numeric>

#include "stats/smoothing_kernels.h"

namespace gyrus {
namespace {

constexpr double fwhm_per_sigma = 2.3548200450309493;

/// Calls `action(first, count)` for a few maps at a time: as many as stay in the cache from one step to the next.
template <class Action>
void in_slices(const Maps& maps, const Action& action) {
  const int width = maps.device().is_gpu() ? 2 * cpu_lanes : cpu_lanes;
  for (int first = 0; first < maps.count(); first += width) action(first, std::min(width, maps.count() - first));
}

double fwhm_of(double correlation, double spacing) {
  if (!(correlation > 0)) return 0;
  return correlation < 1 ? spacing * fwhm_per_sigma / std::sqrt(-4 * std::log(correlation)) : most_fwhm;
}

std::vector<float> correlations_with(const Lists& neighbours, const Maps& maps) {
  Buffer<float> found(maps.device(), neighbours.items.size());
  launch(maps.device(), maps.points(), CorrelateWithNeighbours{neighbours, maps, maps.groups(), found});
  return found.download();
}

/// Of the values that are numbers.
struct Mean {
  double total = 0;
  i64 count = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    total += value;
    ++count;
  }
  double value() const { return count > 0 ? total / static_cast<double>(count) : 0; }
};

Smoothness surface_smoothness(const SearchSpace& space, const Maps& residuals) {
  const std::vector<float> along_edges = correlations_with(space.neighbours, residuals);
  const std::vector<i32> start = space.neighbours.start.download();
  Smoothness found;
  Mean overall;
  for (int point = 0; point < space.count(); ++point) {
    Mean local;
    for (int i = start[point]; i < start[point + 1]; ++i) local.add(along_edges[i]);
    found.correlations.push_back(static_cast<float>(local.value()));
    found.local_fwhm.push_back(static_cast<float>(fwhm_of(local.value(), space.edge_length)));
    // A vertex with nothing to compare would count as rough, and make clusters look rarer than they are.
    if (local.count > 0) overall.add(local.value());
  }
  found.fwhm = fwhm_of(overall.value(), space.edge_length);
  return found;
}

/// The six face neighbours of each voxel whose whole 3 x 3 x 3 block is in the space.
Lists inner_neighbours(const SearchSpace& space) {
  const std::vector<i32> places = space.places();
  std::vector<i32> start{0};
  std::vector<i32> items;
  for (const i32 point : space.points) {
    const Int3 corner = voxel_at(point, space.grid->size) - Int3{1, 1, 1};
    std::array<i32, 27> block{};
    for (int k = 0; k < 27; ++k) block[k] = place_of_voxel(places, space.grid->size, corner + voxel_at(k, {3, 3, 3}));
    if (std::ranges::min(block) >= 0)
      items.insert(items.end(), {block[12], block[14], block[10], block[16], block[4], block[22]});
    start.push_back(static_cast<i32>(items.size()));
  }
  return {{space.device(), start}, {space.device(), items}};
}

Smoothness volume_smoothness(const SearchSpace& space, const Maps& residuals) {
  const Lists neighbours = inner_neighbours(space);
  const std::vector<float> across_faces = correlations_with(neighbours, residuals);
  const std::vector<i32> start = neighbours.start.download();
  const auto root_mean_square_fwhm = [&](const std::array<Mean, 3>& axes) {
    Vec3d widths;
    for (int axis = 0; axis < 3; ++axis) widths[axis] = fwhm_of(axes[axis].value(), space.grid->voxel_size[axis]);
    return length(widths) / std::sqrt(3);
  };
  Smoothness found{.correlations = std::vector<float>(6 * space.points.size())};
  std::array<Mean, 3> overall;
  for (int point = 0; point < space.count(); ++point) {
    std::array<Mean, 3> local;
    for (int face = 0; face < start[point + 1] - start[point]; ++face) {
      const float correlation = across_faces[start[point] + face];
      local[face / 2].add(correlation);
      overall[face / 2].add(correlation);
      if (!std::isnan(correlation)) found.correlations[face * space.points.size() + point] = correlation;
    }
    found.local_fwhm.push_back(static_cast<float>(root_mean_square_fwhm(local)));
  }
  found.fwhm = root_mean_square_fwhm(overall);
  return found;
}

}  // namespace

double fwhm_of_steps(const SearchSpace& space, int steps) {
  return fwhm_per_sigma * std::sqrt(steps * 7 * space.vertex_area / (1.14 * 4 * pi));
}

int smoothing_steps(const SearchSpace& space, double fwhm) {
  constexpr double most_steps = 1e6;
  const double steps = square(fwhm / fwhm_of_steps(space, 1));
  return static_cast<int>(std::min(std::floor(steps + 0.5), most_steps));
}

void smooth_in_steps(const SearchSpace& space, Maps& maps, int steps, const Maps& present) {
  if (steps <= 0) return;
  Device& device = space.device();
  std::array<Maps, 2> work;
  Maps shares;
  in_slices(maps, [&](int first, int count) {
    if (work[0].count() != count) {
      for (Maps& buffer : work) buffer = Maps(device, maps.points(), count);
      if (!present.empty()) shares = Maps(device, maps.points(), count);
    }
    const MapsOut slice = maps.view().from_map(first);
    if (!shares.empty())
      launch(device, Int3{count, maps.points(), 1},
             ShareAmongNonZeros{space.neighbours, present.view().from_map(first), shares});
    MapsIn from = slice;
    for (int step = 0; step < steps; ++step) {
      const MapsOut to = step > 0 && step == steps - 1 ? slice : work[step % 2].view();
      launch(device, work[0].extent(), AverageMapsWithNeighbours{space.neighbours, from, shares, maps.runs(), to});
      from = to;
    }
    if (steps == 1) launch(device, work[0].extent(), CopyMapPoints{from, {}, {}, maps.runs(), slice});
  });
}

Smoother::Smoother(const SearchSpace& space, double fwhm, Keeping keeping) : space_(space), fwhm_(fwhm) {
  if (!space.grid || fwhm <= 0) return;
  Box box{space.grid->size, {}};
  for (const i32 point : space.points) {
    const Int3 voxel = voxel_at(point, space.grid->size);
    box = {each_min(box.low, voxel), each_max(box.high, voxel + Int3{1, 1, 1})};
  }
  // The filter repeats the edge, so that is made of zeros.
  box = box.grown(1);
  box_ = box.size();
  std::vector<i32> places(i64{box_.x} * box_.y * box_.z, -1);
  std::vector<i32> voxels;
  for (int place = 0; place < space.count(); ++place) {
    const Int3 voxel = voxel_at(space.points[place], space.grid->size) - box.low;
    places[voxels.emplace_back((voxel.z * box_.y + voxel.y) * box_.x + voxel.x)] = place;
  }
  place_of_voxel_ = {space.device(), places};
  voxel_of_place_ = {space.device(), voxels};
  taps_ = gaussian_taps(*space.grid, fwhm / fwhm_per_sigma);
  const Maps ones = space.upload(std::vector<float>(space.frame_size, 1));
  if (keeping == Keeping::constants) {
    mask_share_ = blurred(ones, 1, taps_);
    return;
  }
  SeparableTaps squared = taps_;
  for (std::vector<float>& taps : squared) std::ranges::transform(taps, taps.begin(), square<float>);
  const std::vector<i32> whole_box = every_point(place_of_voxel_.size());
  std::vector<float> deviations = blurred(ones, 1, squared).download(std::ssize(whole_box), whole_box);
  for (float& value : deviations) value = std::sqrt(value);
  mask_share_ = {space.device(), deviations, std::ssize(whole_box), whole_box};
}

Maps Smoother::blurred(MapsIn maps, int count, const SeparableTaps& taps) const {
  Maps boxed(space_.device(), place_of_voxel_.size(), count);
  launch(space_.device(), boxed.extent(), CopyMapPoints{maps, place_of_voxel_, {}, boxed.runs(), boxed});
  filter_separably(space_.device(), boxed.values(), box_, boxed.stride(), taps);
  return boxed;
}

void Smoother::operator()(Maps& maps) const {
  if (fwhm_ <= 0) return;
  if (!space_.grid) {
    smooth_in_steps(space_, maps, smoothing_steps(space_, fwhm_));
    return;
  }
  in_slices(maps, [&](int first, int count) {
    const MapsOut slice = maps.view().from_map(first);
    const Maps boxed = blurred(slice, count, taps_);
    launch(space_.device(), Int3{boxed.groups(), maps.runs().count(), 1},
           CopyMapPoints{boxed, voxel_of_place_, mask_share_, maps.runs(), slice});
  });
}

Smoothness estimate_smoothness(const SearchSpace& space, const Maps& residuals) {
  const Range range(space.device(), "smoothness");
  return space.grid ? volume_smoothness(space, residuals) : surface_smoothness(space, residuals);
}

}  // namespace gyrus
