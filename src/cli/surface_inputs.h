// The inputs that the commands on spherical atlases share.
#pragma once

#include "cli/command.h"
#include "surface/parcellation.h"

namespace gyrus {

/// A sphere, at the standard radius.
Surface read_sphere(const Context& context, const std::string& path);

/// sulc, and the mean curvature and the places of smoothwm, from the files beside a sphere.
FoldingMaps read_folding(const Context& context, const std::string& sphere_path, const Surface& sphere);

/// 1 for the vertices of a label, and 0 for the others.
std::vector<float> read_label_as_map(const Context& context, const std::string& path, size_t vertex_count);

struct RegisteredSubject {
  std::string sphere_path;
  Surface sphere;
};

/// A subject's registered sphere. fsaverage needs none, since its vertices are an icosphere's.
RegisteredSubject read_registered(const Context& context, const std::string& subject_folder,
                                  const std::string& hemisphere, const std::string& sphere_name);

/// The word `default` means the shipped file of that kind, such as "folding". FreeSurfer's own atlases are refused.
std::string spherical_atlas_path(const std::string& word, const std::string& hemisphere, const std::string& kind);

/// A volume on the atlas's vertices, with a frame each for sulc and curvature. Four more may follow: the three
/// coordinates of the places, and the cortex.
FoldingMaps read_folding_atlas(const Context& context, const std::string& path);
void write_folding_atlas(const Context& context, const std::string& path, const FoldingMaps& atlas);

/// A volume with the candidates' regions in its first frames and their probabilities in the rest, and a colour table.
RegionAtlas read_region_atlas(const Context& context, const std::string& path);
void write_region_atlas(const Context& context, const std::string& path, const RegionAtlas& atlas);

}  // namespace gyrus
