#include "registration/intensity_model.h"

#include <map>

#include "base/error.h"
#include "registration/intensity_model_kernels.h"
#include "volume/aseg_labels.h"

namespace gyrus {
namespace {

/// A structure's own level and spread lean on the overall line as if that were so many samples.
constexpr double borrowed_samples = 30;

bool is_white(int label) { return aseg::sideless(label) == aseg::left_white; }

/// Left free, their level would drift to the white matter's dark tail.
bool is_hypointensity(int label) { return label >= aseg::hypointensity && label <= aseg::right_hypointensity; }

}  // namespace

/// In the atlas's and the scan's own units.
struct IntensityModel::Tally {
  double weight = 0, atlas = 0, scan = 0, atlas_squares = 0, products = 0, scores = 0;

  void add(const Tally& more) {
    *this = {weight + more.weight,     atlas + more.atlas,  scan + more.scan, atlas_squares + more.atlas_squares,
             products + more.products, scores + more.scores};
  }
};

IntensityModel::IntensityModel(const Atlas& atlas, const Image<float>& scan, const VoxelMap& to_scan)
    : atlas_(atlas), scan_(scan), white_level_(value_range(scan.device(), scan).high) {
  for (const Structure& structure : atlas.structures)
    appearances_.push_back({.brain = aseg::is_brain(structure.label)});
  on_device_ = Buffer<Appearance>(atlas.device(), appearances_);
  const std::vector<Tally> tallies = tally(to_scan, true);
  Tally white;
  for (size_t k = 0; k < tallies.size(); ++k) {
    if (is_white(atlas.structures[k].label)) white.add(tallies[k]);
  }
  if (!(white.scan > 0))
    throw Error("the scan is blank where the transform puts the brain; check that they belong together");
  const auto scale = static_cast<float>(white.scan / white.atlas);
  white_level_ = scale * atlas.white_level;
  for (Appearance& look : appearances_) {
    look.scale = scale;
    look.spread = 1.5F * scale;
  }
  on_device_.upload(appearances_);
}

std::vector<IntensityModel::Tally> IntensityModel::tally(const VoxelMap& to_scan, bool by_prior_alone) const {
  const Int3 size = atlas_.cells.size;
  const size_t count = appearances_.size();
  Buffer<i64> on_device = filled<i64>(atlas_.device(), static_cast<i64>(size.z * count * TallyIntensities::figures));
  launch(atlas_.device(), Int3{(size.x + 1) / 2, size.y, size.z},
         TallyIntensities{atlas_, on_device_, scan_, to_scan, 1 / atlas_.white_level, 1 / white_level_, by_prior_alone,
                          on_device});
  const std::vector<i64> sums = on_device.download();
  const double m = atlas_.white_level;
  const double v = white_level_;
  std::vector<Tally> tallies(count);
  for (size_t row = 0; row < size.z * count; ++row) {
    const auto figure = [&](int k) {
      return static_cast<double>(sums[row * TallyIntensities::figures + k]) / TallyIntensities::unit;
    };
    tallies[row % count].add(
        {figure(0), m * figure(1), v * figure(2), m * m * figure(3), m * v * figure(4), figure(5)});
  }
  return tallies;
}

void IntensityModel::fit(const VoxelMap& to_scan, int rounds, bool each_structure) {
  for (int round = 0; round < rounds; ++round) {
    const std::vector<Tally> tallies = tally(to_scan, false);
    Tally all;
    std::map<int, Tally> pairs;
    for (size_t k = 0; k < tallies.size(); ++k) {
      pairs[aseg::sideless(atlas_.structures[k].label)].add(tallies[k]);
      if (appearances_[k].brain) all.add(tallies[k]);
    }
    const double slope =
        (all.products - all.atlas * all.scan / all.weight) / (all.atlas_squares - square(all.atlas) / all.weight);
    if (!(slope > 0)) throw Error("the scan's contrast is not the atlas's; give a T1-weighted scan");
    const double intercept = (all.scan - slope * all.atlas) / all.weight;
    const auto gain = static_cast<float>(slope + intercept / atlas_.white_level);
    white_level_ = gain * atlas_.white_level;

    appearances_[0] = {gain, 0, gain, false};
    for (size_t k = 1; k < tallies.size(); ++k) {
      const int label = atlas_.structures[k].label;
      const bool on_its_own = (each_structure && !is_hypointensity(label)) || !appearances_[k].brain;
      const Tally& own = on_its_own ? pairs[aseg::sideless(label)] : all;
      const double weight = own.weight + borrowed_samples;
      Appearance& look = appearances_[k];
      look.scale = static_cast<float>(slope);
      look.offset = static_cast<float>(intercept + (own.scan - slope * own.atlas - intercept * own.weight) / weight);
      look.spread *= static_cast<float>(std::sqrt((own.scores + borrowed_samples) / weight));
      look.spread = std::clamp(look.spread, 0.8F * gain, 2 * gain);
    }
    on_device_.upload(appearances_);
  }
}

void IntensityModel::set(const std::vector<LabelIntensity>& intensities) {
  for (const LabelIntensity& line : intensities) {
    if (const int structure = atlas_.structure_of(line.label); structure >= 0) {
      appearances_[structure].scale = line.scale;
      appearances_[structure].offset = line.offset;
    }
  }
  on_device_.upload(appearances_);
}

std::vector<LabelIntensity> IntensityModel::intensities() const {
  std::vector<LabelIntensity> lines;
  for (size_t k = 0; k < appearances_.size(); ++k) {
    const Appearance look = appearances_[k];
    const Structure structure = atlas_.structures[k];
    if (look.brain)
      lines.push_back({structure.label, look.scale, look.offset, look.scale * structure.level + look.offset});
  }
  std::ranges::sort(lines, {}, &LabelIntensity::label);
  return lines;
}

}  // namespace gyrus
