#include "volume/volume.h"

#include "volume/volume_kernels.h"

namespace gyrus {
namespace {

template <class To, class From>
Buffer<To> converted(const Buffer<From>& values) {
  if constexpr (std::is_same_v<To, From>) {
    return values.clone();
  } else {
    Buffer<To> result(values.device(), values.size());
    launch(values.device(), values.size(), ConvertValues<To, From>{values, result});
    return result;
  }
}

template <class To, class From>
Volume::Voxels downloaded_as(const Buffer<From>& values) {
  if constexpr (std::is_same_v<To, From>) {
    return values.download();
  } else {
    return converted<To>(values).download();
  }
}

}  // namespace

std::vector<float> Volume::as_floats() const {
  return std::visit([](const auto& values) { return std::vector<float>(values.begin(), values.end()); }, voxels);
}

template <class T>
Image<T> to_image(Device& device, const Volume& volume, int frame) {
  const auto count = static_cast<size_t>(volume.geometry.voxel_count());
  const auto upload = [&]<class Stored>(const std::vector<Stored>& values) {
    Buffer<Stored> stored(device, std::span(values).subspan(count * frame, count));
    if constexpr (std::is_same_v<T, Stored>) {
      return stored;
    } else {
      return converted<T>(stored);
    }
  };
  return {volume.geometry, std::visit(upload, volume.voxels)};
}

template <class T>
Volume to_volume(const Image<T>& image, VoxelType type, const ScanInfo& scan) {
  // In the order of VoxelType.
  constexpr std::array downloads{downloaded_as<u8, T>, downloaded_as<i16, T>, downloaded_as<i32, T>,
                                 downloaded_as<float, T>};
  return {image.geometry, 1, downloads.at(static_cast<size_t>(type))(image.voxels), scan, {}};
}

template <class To, class From>
Image<To> convert(const Image<From>& image) {
  return {image.geometry, converted<To>(image.voxels)};
}

void append_frames(Volume& volume, const Volume& more) {
  std::visit(
      [&]<class Values>(Values& values) {
        const auto& added = std::get<Values>(more.voxels);
        values.insert(values.end(), added.begin(), added.end());
      },
      volume.voxels);
  volume.frames += more.frames;
}

template Image<u8> to_image(Device&, const Volume&, int);
template Image<i32> to_image(Device&, const Volume&, int);
template Image<float> to_image(Device&, const Volume&, int);
template Volume to_volume(const Image<u8>&, VoxelType, const ScanInfo&);
template Volume to_volume(const Image<i32>&, VoxelType, const ScanInfo&);
template Volume to_volume(const Image<float>&, VoxelType, const ScanInfo&);
template Image<u8> convert(const Image<i32>&);
template Image<u8> convert(const Image<float>&);
template Image<i32> convert(const Image<u8>&);
template Image<i32> convert(const Image<float>&);
template Image<float> convert(const Image<u8>&);
template Image<float> convert(const Image<i32>&);

}  // namespace gyrus
