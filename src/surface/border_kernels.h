// Where the white and pial surfaces should be, from the intensity along each vertex's normal.
#pragma once

#include "mesh/lists.h"
#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

/// The usual intensities at the cortex.
struct BorderLevels {
  float white = 0, grey = 0, fluid = 0;

  GYRUS_HD float contrast() const { return white - grey; }
  /// 0 gives grey and 1 white.
  GYRUS_HD float between(float share) const { return grey + share * contrast(); }
};

/// Intensities at even steps along a normal. Sample `at_vertex` is the vertex; later ones lie outward.
struct Profile1d {
  static constexpr int count = 16;
  static constexpr int at_vertex = 7;
  static constexpr float step_mm = 0.5F;
  std::array<float, count> values;

  GYRUS_HD float operator[](int k) const { return values[std::clamp(k, 0, count - 1)]; }
  GYRUS_HD float at(float position) const {
    const int k = floor_to_int(position);
    return (*this)[k] + ((*this)[k + 1] - (*this)[k]) * (position - static_cast<float>(k));
  }
  GYRUS_HD static float offset_mm(float position) { return (position - at_vertex) * step_mm; }
  GYRUS_HD static float position_of(float offset_mm) { return offset_mm / step_mm + at_vertex; }

  /// Where it first falls below `level`, from sample `from` on; far past the end if it does not.
  GYRUS_HD float first_below(float level, int from) const {
    for (int k = from; k + 1 < count; ++k) {
      if (values[k] >= level && values[k + 1] < level)
        return static_cast<float>(k) + (values[k] - level) / (values[k] - values[k + 1]);
    }
    return 2 * count;
  }

  /// Where it falls through `level`, closest to `near` and within `reach` samples of it; otherwise `near`.
  GYRUS_HD float fall_through(float level, float near, float reach) const {
    float best = near;
    float best_gap = reach;
    for (int k = 0; k + 1 < count; ++k) {
      if (values[k] < level || values[k + 1] >= level) continue;
      const float position = static_cast<float>(k) + (values[k] - level) / (values[k] - values[k + 1]);
      if (std::abs(position - near) >= best_gap) continue;
      best_gap = std::abs(position - near);
      best = position;
    }
    return best;
  }
};

/// The place of the peak of the parabola through three samples, relative to the middle one.
GYRUS_HD inline float peak_offset(float before, float middle, float after) {
  const float bend = before - 2 * middle + after;
  return bend == 0 ? 0 : std::clamp(0.5F * (before - after) / bend, -0.5F, 0.5F);
}

/// The scan as the white surface sees it: what was filled is white, and nothing is brighter than white.
struct PrepareWhiteImage {
  View<const u8> white;
  BorderLevels levels;
  View<float> image;
  GYRUS_HD void operator()(int i) const {
    const float value = white[i] >= filled_from_labels ? std::max(image[i], levels.white) : image[i];
    image[i] = std::min(white[i] == erased_by_hand ? std::min(value, levels.grey) : value, levels.between(1.25F));
  }
};
GYRUS_KERNEL(PrepareWhiteImage);

/// The scan as the pial surface sees it: what cannot be this hemisphere's cortex is fluid.
struct PreparePialImage {
  View<const i32> labels;
  View<const float> to_cerebrum;
  BorderLevels levels;
  LabelDetail detail;
  float voxel_mm;
  View<float> image;
  GYRUS_HD void operator()(int i) const {
    const bool unlabelled = part_of(labels[i]) == CerebralPart::none;
    if (unlabelled && detail == LabelDetail::fine) {
      // A voxel just outside the labels is seldom over 30 % cortex. What is brighter there is dura or a vessel.
      const float most_cortex = std::clamp(1 - 0.7F * to_cerebrum[i] / voxel_mm, 0.F, 1.F);
      if (to_cerebrum[i] > 0) image[i] = std::min(image[i], levels.fluid + most_cortex * (levels.grey - levels.fluid));
      return;
    }
    // The cortex may reach a little past rough labels, and further into what has none.
    const float foreign = std::clamp(to_cerebrum[i] - (unlabelled ? 1.5F : 0.2F), 0.F, 1.F);
    if (image[i] > levels.fluid) image[i] += (levels.fluid - image[i]) * foreign;
  }
};
GYRUS_KERNEL(PreparePialImage);

struct MarkHemisphereLabels {
  View<const i32> labels;
  int side;
  View<u8> mask;
  GYRUS_HD void operator()(int i) const { mask[i] = side_of(labels[i]) == side ? 1 : 0; }
};
GYRUS_KERNEL(MarkHemisphereLabels);

struct SampleProfiles {
  Grid<const float> image;
  Affine to_voxels;
  View<const Vec3> points, normals;
  View<Profile1d> profiles;
  GYRUS_HD void operator()(int v) const {
    const Vec3 start = to_voxels(points[v]);
    const Vec3 step = to_voxels.linear(normals[v] * Profile1d::step_mm);
    for (int k = 0; k < Profile1d::count; ++k)
      profiles[v].values[k] = image.linear(start + step * static_cast<float>(k - Profile1d::at_vertex));
  }
};
GYRUS_KERNEL(SampleProfiles);

/// A first guess at a border. The fields are multiplied by `weight`, so that they can be smoothed as a Vec3.
GYRUS_HD inline Vec3 weighted_border(float offset_mm, float level, float weight) {
  return {offset_mm * weight, level * weight, weight};
}

/// The steepest fall from white to grey, preferring those within `reach_mm`.
struct FindWhiteBorders {
  View<const Profile1d> profiles;
  BorderLevels levels;
  float reach_mm;
  View<Vec3> borders;

  GYRUS_HD void operator()(int v) const {
    // In a thin cortex the fall to the fluid would merge with this one, so it is cut off.
    Profile1d profile = profiles[v];
    for (float& value : profile.values) value = std::max(value, levels.between(-0.02F));
    const auto fall = [&](int k) { return profile[k - 1] - profile[k + 1]; };
    float best_score = 0;
    // Myelinated cortex is nearly as bright as white matter, and its own outer edge must not pass for the border.
    // So the border lies at least 1 mm inside that edge; where no fall shows there, it is guessed at 1.8 mm.
    const float outer_edge = profiles[v].first_below(levels.between(-0.4F), Profile1d::at_vertex - 1);
    const float outermost = outer_edge - 1 / Profile1d::step_mm;
    const float guess = outer_edge - 1.8F / Profile1d::step_mm;
    borders[v] = guess < Profile1d::at_vertex && profile.at(guess) > levels.between(0.5F)
                     ? weighted_border(Profile1d::offset_mm(guess), profile.at(guess), 0.3F)
                     : weighted_border(0, levels.between(0.5F), 0.01F);
    for (int k = 2; k + 2 < Profile1d::count; ++k) {
      if (fall(k) <= 0 || fall(k) < fall(k - 1) || fall(k) < fall(k + 1)) continue;
      const float position = static_cast<float>(k) + peak_offset(fall(k - 1), fall(k), fall(k + 1));
      const float level = profile.at(position);
      const float offset = Profile1d::offset_mm(position);
      const float score = fall(k) / (1 + square(offset / reach_mm));
      if (level < levels.between(0.24F) || position > outermost || score <= best_score) continue;
      best_score = score;
      borders[v] = weighted_border(offset, level, std::min(1.F, score / (0.3F * levels.contrast())));
    }
  }
};
GYRUS_KERNEL(FindWhiteBorders);

/// The white surface goes to where the intensity equals the level of the borders around it.
struct AimAtWhiteLevels {
  View<const Profile1d> profiles;
  View<const Vec3> borders, smoothed;
  BorderLevels levels;
  View<float> offsets;
  GYRUS_HD void operator()(int v) const {
    // The fluid beyond the cortex draws the steepest fall outward.
    const float level = smoothed[v].y / smoothed[v].z + 0.02F * levels.contrast();
    const float guess = (borders[v].x + smoothed[v].x) / (borders[v].z + smoothed[v].z);
    offsets[v] = Profile1d::offset_mm(profiles[v].fall_through(level, Profile1d::position_of(guess), 2));
  }
};
GYRUS_KERNEL(AimAtWhiteLevels);

/// The first valley beyond the white surface is fluid, however little of it shows. Where it is wide, the pial surface
/// lies half-way down to it; where the banks of a sulcus touch, at its bottom. Dura and vessels lie past the valley.
struct AimAtPialBorders {
  View<const Profile1d> profiles;
  ListsView neighbours;
  View<const Vec3> normals;
  View<const float> depths, most_depths;
  BorderLevels levels;
  View<float> offsets;

  GYRUS_HD void operator()(int v) const {
    const Profile1d profile = with_neighbours(v);
    const float at_white = Profile1d::position_of(-depths[v]);
    const int first = std::max(floor_to_int(at_white) + 2, Profile1d::at_vertex - 4);
    const int bottom = first_valley(profile, first);
    const float valley =
        static_cast<float>(bottom) + peak_offset(profile[bottom - 1], profile[bottom], profile[bottom + 1]);

    // One sample inside the cortex is too noisy to stand for its grey alone.
    const float inside =
        profile.at(std::max(at_white + 2, (at_white + std::min(valley, Profile1d::at_vertex + 1.F)) / 2));
    const float grey =
        std::clamp(levels.grey + 0.3F * (inside - levels.grey),
                   std::max(levels.between(-0.4F), (levels.grey + levels.fluid) / 2), levels.between(0.1F));
    // In wide fluid the floor is read just past the edge, short of the bone and the mask's zeros.
    const float past_edge = profile.first_below((grey + levels.fluid) / 2, first) + 3;
    const float floor = std::max(profile.at(std::min(static_cast<float>(bottom), past_edge)), 0.6F * levels.fluid);
    // Blur makes a narrow gap shallow, so a valley's depth tells its width.
    const float openness = std::clamp((grey - floor) / (grey - levels.fluid), 0.F, 1.F);
    const float level = floor + (grey - floor) * std::min(0.515F, openness * std::sqrt(openness));

    int k = bottom;
    while (k > first && profile[k - 1] < level) --k;
    float edge = static_cast<float>(k);
    if (k > first && openness > 0) edge -= (level - profile[k]) / std::max(profile[k - 1] - profile[k], 1e-3F);
    const float border = valley + (edge - valley) * std::min(1.F, openness / 0.2F);
    offsets[v] = std::min(Profile1d::offset_mm(border), most_depths[v] - depths[v]);
  }

  /// The darkest sample before the profile clearly rises. Within plain grey matter, it takes a larger rise.
  GYRUS_HD int first_valley(const Profile1d& profile, int first) const {
    const float dark = levels.grey - 0.2F * (levels.grey - levels.fluid);
    int bottom = first;
    for (int k = first + 1; k < Profile1d::count; ++k) {
      if (profile[k] < profile[bottom]) bottom = k;
      if (profile[k] > profile[bottom] + (profile[bottom] < dark ? 0.12F : 0.4F) * levels.contrast()) break;
    }
    return bottom;
  }

  /// Noise makes false valleys, which the neighbours' profiles average away.
  GYRUS_HD Profile1d with_neighbours(int v) const {
    Profile1d total = profiles[v];
    float total_weight = 1;
    for (const int other : neighbours[v]) {
      const float weight = 0.3F * std::max(0.F, dot(normals[v], normals[other]));
      for (int k = 0; k < Profile1d::count; ++k) total.values[k] += weight * profiles[other].values[k];
      total_weight += weight;
    }
    for (float& value : total.values) value /= total_weight;
    return total;
  }
};
GYRUS_KERNEL(AimAtPialBorders);

}  // namespace gyrus
