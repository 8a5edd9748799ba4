// Where the white and pial surfaces should be, from the intensity along each vertex's normal.
#pragma once

#include "mesh/lists.h"
#include "segmentation/cerebral_labels.h"
#include "volume/grid.h"

namespace gyrus {

using Tune = std::array<float, 60>;

/// The usual intensities at the cortex.
struct BorderLevels {
  float white = 0, grey = 0, fluid = 0;

  GYRUS_HD float contrast() const { return white - grey; }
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

  /// Where it falls through `level`, closest to `near` and within `reach` samples of it; otherwise `near` +- `reach`,
  /// on the side where the level is to be expected.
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
    image[i] = std::min(white[i] == erased_by_hand ? std::min(value, levels.grey) : value,
                        levels.white + 0.25F * levels.contrast());
  }
};
GYRUS_KERNEL(PrepareWhiteImage);

/// The scan as the pial surface sees it: what cannot be this hemisphere's cortex is fluid.
struct PreparePialImage {
  View<const i32> labels;
  View<const float> to_cerebrum;
  BorderLevels levels;
  float margin, other;
  View<float> image;
  GYRUS_HD void operator()(int i) const {
    const float allowed = part_of(labels[i]) == CerebralPart::none ? margin : other;
    const float foreign = std::clamp(to_cerebrum[i] - allowed, 0.F, 1.F);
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

/// The steepest nearby fall from white to grey.
struct FindWhiteBorders {
  View<const Profile1d> profiles;
  BorderLevels levels;
  float reach_mm;
  View<Vec3> borders;
  Tune T;

  GYRUS_HD void operator()(int v) const {
    // In a thin cortex the fall to the fluid would merge with this one, so it is cut off.
    Profile1d profile = profiles[v];
    for (float& value : profile.values) value = std::max(value, levels.grey - T[47] * levels.contrast());
    const float lowest = levels.grey + T[0] * levels.contrast();
    std::array<float, Profile1d::count> fall{};
    for (int k = 1; k + 1 < Profile1d::count; ++k)
      fall[k] = profile[k - 1] - profile[k + 1] + T[1] * (profile[k - 2] - profile[k + 2]);
    float best_score = 0;
    borders[v] = weighted_border(0, levels.grey + 0.5F * levels.contrast(), 0.01F);
    for (int k = 2; k + 2 < Profile1d::count; ++k) {
      if (fall[k] <= 0 || fall[k] < fall[k - 1] || fall[k] < fall[k + 1]) continue;
      const float position = static_cast<float>(k) + peak_offset(fall[k - 1], fall[k], fall[k + 1]);
      const float level = profile.at(position);
      const float offset = Profile1d::offset_mm(position);
      const float score = fall[k] / (1 + square(offset / reach_mm));
      if (level < lowest || score <= best_score) continue;
      best_score = score;
      const float middle = (profile.at(position - T[2]) + profile.at(position + T[2])) / 2;
      borders[v] =
          weighted_border(offset, level + T[3] * (middle - level), std::min(1.F, score / (0.3F * levels.contrast())));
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
  Tune T;
  GYRUS_HD void operator()(int v) const {
    const float level = smoothed[v].y / smoothed[v].z + T[4] * levels.contrast();
    const float guess = (borders[v].x + smoothed[v].x) / (borders[v].z + smoothed[v].z);
    offsets[v] = Profile1d::offset_mm(profiles[v].fall_through(level, Profile1d::position_of(guess), T[5]));
  }
};
GYRUS_KERNEL(AimAtWhiteLevels);

/// The first valley beyond the white surface is fluid, however little of it shows. Where it is wide, the pial surface
/// lies half-way down to it; where the banks of a sulcus touch, at its bottom. Dura and vessels lie past the valley.
struct AimAtPialBorders {
  View<const Profile1d> profiles;
  ListsView neighbours;
  View<const Vec3> normals; View<const float> depths, most_depth, local_grey;
  BorderLevels levels;
  View<float> offsets;
  Tune T;

  GYRUS_HD void operator()(int v) const {
    const Profile1d profile = with_neighbours(v);
    const float depth = depths[v];
    const float at_white = Profile1d::position_of(-depth);
    const int first = std::max(floor_to_int(at_white + T[10]), Profile1d::at_vertex - 4);
    const int last = std::clamp(round_to_int(Profile1d::position_of(T[11] - depth)), first, Profile1d::count - 1);
    int bottom = first;
    for (int k = first + 1; k <= last; ++k) {
      if (profile[k] < profile[bottom]) bottom = k;
      const bool is_dark = profile[bottom] < levels.grey - T[12] * (levels.grey - levels.fluid);
      if (profile[k] > profile[bottom] + (is_dark ? T[13] : T[14]) * levels.contrast()) break;
    }
    const float valley =
        static_cast<float>(bottom) + peak_offset(profile[bottom - 1], profile[bottom], profile[bottom + 1]);
    const float floor = std::max(profile[bottom], levels.fluid * T[21]);
    const float middle =
        profile.at(std::max(at_white + T[15], (at_white + std::min(valley, Profile1d::at_vertex + 1.F)) / 2));
    const float grey = levels.grey + T[54] * (local_grey[v] - levels.grey) + std::clamp(T[16] * (middle - levels.grey), -0.4F * levels.contrast(), T[22] * levels.contrast());
    const float darkness = std::clamp((grey - floor) / (grey - levels.fluid), 0.F, 1.F);
    const float level = floor + (grey - floor) * std::min(T[17], T[18] * std::pow(darkness, T[46]));
    float border = valley + T[19];
    for (int k = bottom; k > first && darkness > 0; --k) {
      if (profile[k - 1] < level) {
        border = static_cast<float>(k - 1);
        continue;
      }
      const float crossing =
          static_cast<float>(k) - (level - profile[k]) / std::max(profile[k - 1] - profile[k], 1e-3F);
      border = crossing + (valley + T[19] - crossing) * std::max(0.F, 1 - darkness / T[20]);
      break;
    }
    offsets[v] = std::min(Profile1d::offset_mm(border), most_depth[v] - depth);
  }

  /// Noise makes false valleys; the neighbours' profiles, shifted to the same height, average it away.
  GYRUS_HD Profile1d with_neighbours(int v) const {
    Profile1d total = profiles[v];
    float total_weight = 1;
    for (const int other : neighbours[v]) {
      const float weight = T[23] * std::max(0.F, dot(normals[v], normals[other]));
      for (int k = 0; k < Profile1d::count; ++k) total.values[k] += weight * profiles[other].values[k];
      total_weight += weight;
    }
    for (float& value : total.values) value /= total_weight;
    return total;
  }
};
GYRUS_KERNEL(AimAtPialBorders);

struct ClearVerticesBesideValue {
  Grid<const u8> volume;
  u8 value;
  Affine to_voxels;
  View<const Vec3> points;
  View<u8> flags;
  GYRUS_HD void operator()(int v) const {
    for (const float corner : volume.corners(floor_to_int(to_voxels(points[v])))) {
      if (corner == static_cast<float>(value)) flags[v] = 0;
    }
  }
};
GYRUS_KERNEL(ClearVerticesBesideValue);

/// The intensity at a distance along each normal; the distance is `offset_mm` plus `share` of `lengths`, if given.
struct SampleAlongNormals {
  Grid<const float> image;
  Affine to_voxels;
  View<const Vec3> points, normals;
  float offset_mm;
  View<const float> lengths;
  float share;
  View<float> values;
  GYRUS_HD void operator()(int v) const {
    values[v] =
        image.linear(to_voxels(points[v] + normals[v] * (offset_mm + (lengths.empty() ? 0 : share * lengths[v]))));
  }
};
GYRUS_KERNEL(SampleAlongNormals);

}  // namespace gyrus
