#pragma once

#include "cli/hemisphere_inputs.h"

namespace gyrus {

/// Where a group's maps lie: on a subject's hemisphere, or else in a volume.
struct Anatomy {
  std::optional<Hemisphere> hemisphere;
  /// The shape of the maps' files, in either case.
  Geometry grid;

  SearchSpace space(Device& device, const std::vector<u8>& mask, Touching touching) const;
  /// Where the file's first frame reaches 0.5.
  std::vector<u8> read_mask(const Files& files, const std::string& path) const;
  /// One frame or more. An empty path writes nothing.
  void write(const Files& files, const std::string& path, std::vector<float> frames) const;

  /// Figures for a page: the values whose size reaches `threshold`, on the inflated surface or through the volume.
  std::string html_map(const Files& files, const std::vector<u8>& mask, const std::vector<float>& sig,
                       double threshold) const;
};

}  // namespace gyrus
