#include "io/network_file.h"

namespace gyrus {
namespace {

enum class Ending : u8 { none, normalised, offsets };

void require(bool holds) {
  if (!holds) throw Error("its layers are not those of the labelling network; install gyrus again");
}

NetworkLayer read_layer(ByteReader& reader, int size, int inputs, Ending ending) {
  NetworkLayer layer{reader.read<i32>(), reader.read<i32>(), reader.read<i32>(), {}, {}, {}};
  require(layer.size == size && layer.inputs == inputs && layer.outputs > 0 && layer.outputs <= 1024 &&
          (ending == Ending::offsets || layer.outputs % 16 == 0));
  const auto scales = reader.read_array<float>(layer.outputs);
  const auto whole = reader.read_array<std::int8_t>(i64{size} * size * size * inputs * layer.outputs);
  layer.weights.resize(whole.size());
  for (size_t row = 0; row < whole.size(); row += scales.size()) {
    for (size_t k = 0; k < scales.size(); ++k) layer.weights[row + k] = static_cast<float>(whole[row + k]) * scales[k];
  }
  if (ending == Ending::normalised) layer.gain = reader.read_array<float>(layer.outputs);
  if (ending != Ending::none) layer.shift = reader.read_array<float>(layer.outputs);
  return layer;
}

Geometry read_box(ByteReader& reader) {
  Geometry box;
  box.size = reader.read<Int3>();
  for (int axis = 0; axis < 3; ++axis) require(box.size[axis] > 0 && box.size[axis] <= 512 && box.size[axis] % 16 == 0);
  const double voxel_mm = reader.read<float>();
  box.voxel_size = {voxel_mm, voxel_mm, voxel_mm};
  box.axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  // The file has the middle of the box, and a Geometry the position of voxel size / 2.
  box.centre = reader.read<Vec3>().as<double>() + box.voxel_size / 2;
  return box;
}

Network decode_network(std::string_view bytes) {
  if (!bytes.starts_with("GYRUSNET")) throw Error("not a gyrus network");
  ByteReader reader(bytes.substr(8));
  if (const auto version = reader.read<i32>(); version != 1)
    throw Error("its format version {} is newer than this gyrus; upgrade it", version);
  Network network;
  network.box = read_box(reader);
  const auto classes = reader.read<i32>();
  network.labels = reader.read_array<i32>(classes);
  network.mirrored_class = reader.read_array<i32>(classes);
  const auto halvings = reader.read<i32>();
  require(classes <= 40 && halvings > 0 && halvings <= 4 &&
          std::ranges::all_of(network.mirrored_class, [&](i32 c) { return c >= 0 && c < classes; }));
  network.stem = read_layer(reader, 3, 4, Ending::normalised);
  std::vector<int> widths{network.stem.outputs};
  int width = widths.back();
  const auto next = [&](int size, Ending ending) {
    NetworkLayer layer = read_layer(reader, size, width, ending);
    width = layer.outputs;
    return layer;
  };
  for (int level = 0; level < halvings; ++level) {
    network.down.push_back({next(2, Ending::normalised), next(3, Ending::normalised), next(3, Ending::normalised)});
    widths.push_back(width);
  }
  for (int level = halvings - 1; level >= 0; --level) {
    network.up.push_back({next(2, Ending::none), next(3, Ending::normalised)});
    require(network.up.back()[0].outputs == widths[level]);
  }
  network.classifier = next(1, Ending::offsets);
  require(network.classifier.inputs == 16 && width == classes);
  return network;
}

}  // namespace

Network read_network(const Files& files, const std::string& path) { return files.decode(path, decode_network); }

}  // namespace gyrus
