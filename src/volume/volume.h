#pragma once

#include <optional>
#include <variant>

#include "volume/colour_table.h"
#include "volume/image.h"

namespace gyrus {

/// In the order of Volume::Voxels' alternatives.
enum class VoxelType : u8 { uchar, int16, int32, float32 };

/// What a derived volume inherits from its source.
struct ScanInfo {
  float repetition_ms = 0, flip_radians = 0, echo_ms = 0, inversion_ms = 0;
  i32 degrees_of_freedom = 0;
  std::string talairach_path;
};

/// A volume on the host, as a file holds it: x fastest, then y, z and frame.
struct Volume {
  using Voxels = std::variant<std::vector<u8>, std::vector<i16>, std::vector<i32>, std::vector<float>>;

  Geometry geometry;
  int frames = 1;
  Voxels voxels;
  ScanInfo scan;
  std::optional<ColourTable> colours;

  VoxelType type() const { return static_cast<VoxelType>(voxels.index()); }
  /// All frames.
  std::vector<float> as_floats() const;
};

/// T is u8, i32 or float here and below. Conversion to an integer type rounds and clamps.
template <class T>
Image<T> to_image(Device& device, const Volume& volume, int frame = 0);

template <class T>
Volume to_volume(const Image<T>& image, VoxelType type, const ScanInfo& scan = {});

/// With the voxel type and the scan's details of `like`.
template <class T>
Volume to_volume(const Image<T>& image, const Volume& like) {
  return to_volume(image, like.type(), like.scan);
}

template <class To, class From>
Image<To> convert(const Image<From>& image);

/// Adds the frames of `more`, which has the same grid and type.
void append_frames(Volume& volume, const Volume& more);

}  // namespace gyrus
