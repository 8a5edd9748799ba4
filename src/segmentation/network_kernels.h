#pragma once

#include "volume/grid.h"

namespace gyrus {

/// Channels are worked on in blocks of this many, and voxels along x in runs of this many: together they fill the
/// registers of both back ends.
inline constexpr int channel_block = 16;
inline constexpr int voxel_run = 5;

#ifdef __CUDACC__
struct alignas(16) Lanes {
  float values[4];
  GYRUS_HD void add_product(const Lanes& lanes, float factor) {
    for (int k = 0; k < 4; ++k) values[k] += lanes.values[k] * factor;
  }
};
#else
struct Lanes {
  float __attribute__((vector_size(32), aligned(32), may_alias)) values;
  void add_product(const Lanes& lanes, float factor) { values += lanes.values * factor; }
};
#endif
inline constexpr int lanes_per_block = channel_block * sizeof(float) / sizeof(Lanes);
using ChannelBlock = std::array<Lanes, lanes_per_block>;

/// Channels fastest, inside a border of zeros one voxel thick, with room after it for a last, short run to read.
struct FeatureView {
  View<float> values;
  Int3 size;
  int channels;
  GYRUS_HD float* at(Int3 p) const {
    return &values[((i64{p.z + 1} * (size.y + 2) + p.y + 1) * (size.x + 2) + p.x + 1) * channels];
  }
  GYRUS_HD ChannelBlock& block_at(Int3 p, int block) const { return reinterpret_cast<ChannelBlock*>(at(p))[block]; }
};

/// The image and the three coordinates, each from -1 to 1.
struct PrepareNetworkInput {
  Grid<const float> image;
  bool mirror;
  FeatureView input;
  GYRUS_HD void operator()(int x, int y, int z) const {
    float* channels = input.at({x, y, z});
    channels[0] = image(mirror ? image.size.x - 1 - x : x, y, z) / 50 - 1.3F;
    for (int axis = 0; axis < 3; ++axis)
      channels[1 + axis] = (2 * voxel_centre(x, y, z)[axis] + 1) / static_cast<float>(image.size[axis]) - 1;
  }
};
GYRUS_KERNEL(PrepareNetworkInput);

/// Adds a convolution to `output`, at every `spread`-th voxel from `phase`. The weights are [block][tap][input][16].
struct Convolve {
  FeatureView input, output;
  View<const float> weights;
  int taps, stride, spread;
  Int3 phase;

  GYRUS_HD void operator()(int run, int y_and_block, int z) const {
    const int rows = output.size.y / spread;
    const int block = y_and_block / rows;
    const Int3 first{run * voxel_run, y_and_block % rows, z};
    const int reach = taps / 3;
    const int row_length = taps * input.channels;
    const int voxel_step = stride * input.channels;
    const auto* weight = reinterpret_cast<const ChannelBlock*>(weights.data()) + i64{block} * taps * taps * row_length;
    std::array<ChannelBlock, voxel_run> totals{};
    for (int row = 0; row < taps * taps; ++row) {
      const float* values = input.at(first * stride + Int3{-reach, row % taps - reach, row / taps - reach});
#ifdef __CUDA_ARCH__
      for (int i = 0; i < row_length; i += 4) {
        std::array<Lanes, voxel_run> quads;
        for (int v = 0; v < voxel_run; ++v) quads[v] = *reinterpret_cast<const Lanes*>(values + v * voxel_step + i);
#pragma unroll
        for (int k = 0; k < 4; ++k) add_products(totals, *weight++, [&](int v) { return quads[v].values[k]; });
      }
#else
      for (int i = 0; i < row_length; ++i)
        add_products(totals, *weight++, [&](int v) { return values[v * voxel_step + i]; });
#endif
    }
    for (int v = 0; v < voxel_run; ++v) {
      if ((first.x + v) * spread >= output.size.x) continue;
      ChannelBlock& target = output.block_at((first + Int3{v, 0, 0}) * spread + phase, block);
      for (int k = 0; k < lanes_per_block; ++k) target[k].add_product(totals[v][k], 1);
    }
  }

  template <class Input>
  GYRUS_HD static void add_products(std::array<ChannelBlock, voxel_run>& totals, const ChannelBlock& weight,
                                    const Input& input_of) {
    for (int v = 0; v < voxel_run; ++v) {
      for (int k = 0; k < lanes_per_block; ++k) totals[v][k].add_product(weight[k], input_of(v));
    }
  }
};
GYRUS_KERNEL(Convolve);

/// The sums of a block's channels, then those of their squares. An index is `run` voxels along x.
struct AddChannelMoments {
  static constexpr int sums = 2 * channel_block;
  FeatureView features;
  int block, run;
  GYRUS_HD void operator()(int piece, int y, int z, Sums<sums>& total) const {
    std::array<float, sums> part{};
    for (int x = piece * run; x < std::min((piece + 1) * run, features.size.x); ++x) {
      const float* values = features.at({x, y, z}) + block * channel_block;
      for (int k = 0; k < channel_block; ++k) part[k] += values[k];
      for (int k = 0; k < channel_block; ++k) part[channel_block + k] += values[k] * values[k];
    }
    for (int k = 0; k < sums; ++k) total[k] += part[k];
  }
};
GYRUS_KERNEL(AddChannelMoments);

/// Folds the moments into a scale and an offset for each channel.
struct FoldNormalisation {
  View<const double> moments;
  double voxels;
  View<float> gain, shift;
  GYRUS_HD void operator()(int channel) const {
    const int place = channel / channel_block * 2 * channel_block + channel % channel_block;
    const double mean = moments[place] / voxels;
    gain[channel] /= static_cast<float>(std::sqrt(moments[place + channel_block] / voxels - mean * mean + 1e-5));
    shift[channel] -= gain[channel] * static_cast<float>(mean);
  }
};
GYRUS_KERNEL(FoldNormalisation);

/// An index is four channels of a voxel.
struct NormaliseAndRectify {
  FeatureView features;
  View<const float> gain, shift;
  GYRUS_HD void operator()(int quad, int y, int z) const {
    float* values = features.at({0, y, z}) + 4 * i64{quad};
    const int channel = 4 * quad % features.channels;
    std::array<float, 4> scaled{};
    for (int k = 0; k < 4; ++k) scaled[k] = values[k] * gain[channel + k] + shift[channel + k];
    for (int k = 0; k < 4; ++k) values[k] = scaled[k] > 0 ? scaled[k] : 0.01F * scaled[k];
  }
};
GYRUS_KERNEL(NormaliseAndRectify);

/// The last layer. It is linear, so it can follow the interpolation of the 16 features instead of preceding it.
struct FeatureClassifier {
  static constexpr int most_classes = 40;
  using Scores = std::array<float, most_classes>;
  FeatureView features;
  /// [feature][40], and then the offsets.
  View<const float> weights;

  /// `p` lies within a voxel of the box.
  GYRUS_HD void add_scores(Vec3 p, float share, Scores& scores) const {
    const Int3 low = floor_to_int(p);
    const Vec3 t = p - low.as<float>();
    std::array<float, channel_block> mixed{};
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 step{corner % 2, corner / 2 % 2, corner / 4};
      const float weight =
          share * (step.x != 0 ? t.x : 1 - t.x) * (step.y != 0 ? t.y : 1 - t.y) * (step.z != 0 ? t.z : 1 - t.z);
      const float* values = features.at(low + step);
      for (int k = 0; k < channel_block; ++k) mixed[k] += weight * values[k];
    }
    for (int c = 0; c < most_classes; ++c) {
      float score = share * weights[channel_block * most_classes + c];
      for (int k = 0; k < channel_block; ++k) score += mixed[k] * weights[k * most_classes + c];
      scores[c] += score;
    }
  }
};

struct ScoreEveryVoxel {
  FeatureClassifier classifier;
  int classes;
  View<float> result;
  GYRUS_HD void operator()(int x, int y, int z) const {
    FeatureClassifier::Scores scores{};
    classifier.add_scores(voxel_centre(x, y, z), 1, scores);
    const i64 first = Grid<float>{{}, classifier.features.size}.index(x, y, z) * classes;
    for (int c = 0; c < classes; ++c) result[first + c] = scores[c];
  }
};
GYRUS_KERNEL(ScoreEveryVoxel);

struct ChooseNetworkLabel {
  FeatureClassifier straight, mirrored;
  Affine to_box;
  View<const i32> label_of_class;
  Grid<i32> labels;
  Grid<u8> confidence;

  GYRUS_HD void operator()(int x, int y, int z) const {
    const Vec3 p = to_box(voxel_centre(x, y, z));
    const Vec3 last = (straight.features.size - Int3{1, 1, 1}).as<float>();
    labels(x, y, z) = 0;
    confidence(x, y, z) = 255;
    if (!(each_min(each_max(p, {0, 0, 0}), last) == p)) return;
    FeatureClassifier::Scores scores{};
    const bool both = !mirrored.weights.empty();
    straight.add_scores(p, both ? 0.5F : 1, scores);
    if (both) mirrored.add_scores({last.x - p.x, p.y, p.z}, 0.5F, scores);
    int best = 0;
    for (int c = 1; c < label_of_class.size(); ++c) best = scores[c] > scores[best] ? c : best;
    float total = 0;
    for (int c = 0; c < label_of_class.size(); ++c) {
      if (scores[c] > scores[best] - 7) total += std::exp(scores[c] - scores[best]);
    }
    labels(x, y, z) = label_of_class[best];
    confidence(x, y, z) = static_cast<u8>(round_to_int(255 / total));
  }
};
GYRUS_KERNEL(ChooseNetworkLabel);

}  // namespace gyrus
