// A subject's hemisphere and the maps on it, as the group commands read and smooth them.
#pragma once

#include "cli/command.h"
#include "stats/search_space.h"
#include "volume/volume.h"

namespace gyrus {

/// Where a subject keeps the files of one side.
struct HemisphereFiles {
  std::string subject, folder, side;

  HemisphereFiles(const Context& context, const std::string& name, const std::string& hemisphere,
                  const std::optional<std::string>& subjects_folder = {});

  /// As hemisphere_path, in surf/ and label/.
  std::string surf(const std::string& name) const;
  std::string label(const std::string& name, const std::string& ending = ".label") const;
  /// A label that is there as named, or else one of label/.
  std::vector<u8> read_mask(const Files& files, const std::string& name, size_t vertex_count) const;
};

struct Hemisphere : HemisphereFiles {
  std::string surface_name;
  Surface surface;
  /// An average subject's mean over its group; otherwise empty.
  std::vector<float> vertex_areas;

  Hemisphere(const Files& files, const HemisphereFiles& where, const std::string& name = "white");

  size_t vertex_count() const { return surface.vertices.size(); }
  SearchSpace space(Device& device, const std::vector<u8>& mask) const;
  /// At the scale of the group, for an average subject.
  double search_area(const SearchSpace& space) const;
};

/// A volume of any shape, or a file of one value for each vertex, as floats.
Volume read_maps(const Files& files, const std::string& path);
/// Also checks the size of a frame against a surface's.
Volume read_maps(const Files& files, const std::string& path, size_t vertex_count);

inline std::vector<float>& floats_of(Volume& maps) { return std::get<std::vector<float>>(maps.voxels); }
inline const std::vector<float>& floats_of(const Volume& maps) { return std::get<std::vector<float>>(maps.voxels); }

Volume maps_on(const Geometry& grid, std::vector<float> frames);
/// A single row, or with `reshaped` as many slices as NIfTI-1 needs to hold it.
Geometry vertex_grid(size_t vertex_count, bool reshaped = false);

/// Takes out of the mask, which is whole if empty, the points where some frame is not finite or no further from 0
/// than `threshold`.
void prune(std::vector<u8>& mask, std::span<const float> frames, size_t frame_size, float threshold = 0);
/// An empty mask changes nothing.
void zero_outside(const std::vector<u8>& mask, std::span<float> frames);

/// By a width or a number of steps.
struct SurfaceSmoothing {
  double fwhm = 0;
  int steps = 0;

  SurfaceSmoothing(const Arguments& arguments, const std::string& fwhm_flag, const std::string& steps_flag);

  /// Reads the white surface only if there is something to do.
  void apply(const Context& context, const HemisphereFiles& where, const std::vector<u8>& mask,
             std::vector<float>& frames, size_t vertex_count) const;
};

}  // namespace gyrus
