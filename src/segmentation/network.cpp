#include "segmentation/network.h"

#include "segmentation/network_kernels.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

/// Starts as zeros.
struct Features {
  Buffer<float> values;
  FeatureView view;

  Features(Device& device, Int3 size, int channels)
      : values(filled<float>(device, (i64{size.x + 2} * (size.y + 2) * (size.z + 2) + 2 * voxel_run) * channels)),
        view{values, size, channels} {}
};

/// The weights of `taps` taps from `first_tap` on, in Convolve's order.
Buffer<float> weights_by_block(Device& device, const NetworkLayer& layer, int first_tap, int taps) {
  std::vector<float> ordered;
  for (int block = 0; block < layer.outputs; block += channel_block) {
    for (int row = first_tap * layer.inputs; row < (first_tap + taps) * layer.inputs; ++row) {
      const float* start = &layer.weights[row * layer.outputs + block];
      ordered.insert(ordered.end(), start, start + channel_block);
    }
  }
  return {device, ordered};
}

void convolve(Device& device, const Convolve& kernel) {
  const Int3 size = kernel.output.size / kernel.spread;
  launch(device, Int3{(size.x + voxel_run - 1) / voxel_run, size.y * kernel.output.channels / channel_block, size.z},
         kernel);
}

void normalise_and_rectify(Device& device, const FeatureView& features, const NetworkLayer& layer) {
  const Int3 size = features.size;
  const int run = device.is_gpu() ? 1 : size.x;
  Buffer<double> moments(device, 2 * i64{features.channels});
  for (int block = 0; block < features.channels / channel_block; ++block) {
    sum_into(device, Int3{size.x / run, size.y, size.z}, AddChannelMoments{features, block, run},
             moments.view().part(i64{block} * AddChannelMoments::sums, AddChannelMoments::sums));
  }
  Buffer<float> gain(device, layer.gain);
  Buffer<float> shift(device, layer.shift);
  launch(device, features.channels,
         FoldNormalisation{moments, static_cast<double>(size.x) * size.y * size.z, gain, shift});
  launch(device, Int3{size.x * features.channels / 4, size.y, size.z}, NormaliseAndRectify{features, gain, shift});
}

Features apply(const NetworkLayer& layer, const Features& input) {
  Device& device = input.values.device();
  const int stride = layer.size == 2 ? 2 : 1;
  Features output(device, input.view.size / stride, layer.outputs);
  convolve(device, {input.view,
                    output.view,
                    weights_by_block(device, layer, 0, layer.size * layer.size * layer.size),
                    layer.size,
                    stride,
                    1,
                    {}});
  normalise_and_rectify(device, output.view, layer);
  return output;
}

/// A transposed convolution: each of its eight taps makes one corner of every block of the finer grid.
void add_doubled(const NetworkLayer& layer, const Features& coarse, Features& fine) {
  Device& device = fine.values.device();
  for (int tap = 0; tap < 8; ++tap)
    convolve(
        device,
        {coarse.view, fine.view, weights_by_block(device, layer, tap, 1), 1, 1, 2, {tap % 2, tap / 2 % 2, tap / 4}});
}

Features last_features(const Network& network, const Image<float>& image, bool mirror) {
  std::vector<Features> levels;
  {
    const Features input(image.device(), image.size(), network.stem.inputs);
    launch(image.device(), image.size(), PrepareNetworkInput{image, mirror, input.view});
    levels.push_back(apply(network.stem, input));
  }
  for (const auto& layers : network.down)
    levels.push_back(apply(layers[2], apply(layers[1], apply(layers[0], levels.back()))));
  for (const auto& layers : network.up) {
    add_doubled(layers[0], levels.back(), levels[levels.size() - 2]);
    levels.pop_back();
    levels.back() = apply(layers[1], levels.back());
  }
  return std::move(levels.back());
}

Buffer<float> classifier_weights(Device& device, const Network& network, bool mirror) {
  const NetworkLayer& layer = network.classifier;
  constexpr int width = FeatureClassifier::most_classes;
  std::vector<float> table((channel_block + 1) * width);
  for (int c = 0; c < layer.outputs; ++c) {
    const int source = mirror ? network.mirrored_class[c] : c;
    for (int k = 0; k < channel_block; ++k) table[k * width + c] = layer.weights[k * layer.outputs + source];
    table[channel_block * width + c] = layer.shift[source];
  }
  return {device, table};
}

}  // namespace

Buffer<float> network_scores(const Network& network, const Image<float>& image) {
  Device& device = image.device();
  const int classes = network.classifier.outputs;
  const Features features = last_features(network, image, false);
  Buffer<float> scores(device, i64{image.count()} * classes);
  launch(device, image.size(),
         ScoreEveryVoxel{{features.view, classifier_weights(device, network, false)}, classes, scores});
  return scores;
}

NetworkLabels label_with_network(const Network& network, const Image<float>& scan, const Affined& scanner_to_mni,
                                 bool mirror) {
  Device& device = scan.device();
  const Affined to_box = network.box.voxel_to_scanner().inverse() * scanner_to_mni * scan.geometry.voxel_to_scanner();
  const Image<float> boxed = resample_linear(scan, network.box, to_box.inverse());
  const Features straight = last_features(network, boxed, false);
  const Features mirrored = mirror ? last_features(network, boxed, true) : Features(device, {}, 0);
  NetworkLabels result{{device, scan.geometry}, {device, scan.geometry}};
  launch(device, scan.size(),
         ChooseNetworkLabel{{straight.view, classifier_weights(device, network, false)},
                            {mirrored.view, mirror ? classifier_weights(device, network, true) : Buffer<float>()},
                            to_box.as<float>(),
                            Buffer<i32>(device, network.labels),
                            result.labels,
                            result.confidence});
  return result;
}

}  // namespace gyrus
