// A small U-Net that labels a head in a fixed box of MNI305 space. training/network/ makes its weights.
#pragma once

#include "volume/image.h"

namespace gyrus {

struct NetworkLayer {
  /// 3 keeps the resolution, 2 halves or doubles it, and 1 is the final classifier.
  int size = 0;
  int inputs = 0, outputs = 0;
  /// [z][y][x][input][output]
  std::vector<float> weights;
  /// Per output, applied after instance normalisation. The classifier has only `shift`.
  std::vector<float> gain, shift;
};

struct Network {
  /// With axes along R, A and S, and symmetric about the midline.
  Geometry box;
  std::vector<i32> labels;
  /// For each class, the one that it becomes in a mirror.
  std::vector<i32> mirrored_class;
  NetworkLayer stem;
  /// For each halving, from the finest: the halving layer and two more.
  std::vector<std::array<NetworkLayer, 3>> down;
  /// For each doubling, from the coarsest: the doubling layer and one more.
  std::vector<std::array<NetworkLayer, 2>> up;
  NetworkLayer classifier;
};

/// The classifier's scores, [voxel][class], for an image whose sides are multiples of 16. White matter is at 110.
Buffer<float> network_scores(const Network& network, const Image<float>& image);

struct NetworkLabels {
  Image<i32> labels;
  /// The label's probability, times 255.
  Image<u8> confidence;
};

/// On the scan's own grid. With `mirror`, the scores are averaged with those of the mirrored scan.
NetworkLabels label_with_network(const Network& network, const Image<float>& scan, const Affined& scanner_to_mni,
                                 bool mirror);

}  // namespace gyrus
