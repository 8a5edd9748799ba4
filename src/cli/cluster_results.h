// The clusters of one map, and the files that FreeSurfer's tools leave of them.
#pragma once

#include "cli/anatomy.h"
#include "stats/cluster_table.h"

namespace gyrus {

/// Runs of one simulation, merged.
NullDistribution read_null_distribution(const Files& files, const std::vector<std::string>& paths);

/// Empty paths are not written.
struct ClusterPaths {
  std::string summary, masked, numbers, cluster_sig, point_sig, point_sig_extreme, histograms;
  /// On a surface only.
  std::string annotation, label_stem;
};

struct ClusterResults {
  const Context& context;
  const Anatomy& anatomy;
  const SearchSpace& space;
  /// A whole frame, zero outside the space, and its file.
  std::vector<float> sig;
  std::string input;
  int frame = 0;
  ClusterQuery query;
  /// The threshold as given, before any shift for one tail.
  double threshold = 0;
  Touching touching = Touching::by_faces;
  ClusterTable table;
  /// MNI, Tal or Vox
  std::string coordinates = "MNI";
  std::string regions_name;

  /// Gives each cluster the position of its peak or centroid, and the region of its peak in a label/ annotation.
  void locate_on_surface(bool by_centroid, const std::string& annotation);
  /// Without `to_mni`, from scanner coordinates, positions are voxels. `segmentation` is a file's path, or empty.
  void locate_in_volume(const std::optional<Affined>& to_mni, const std::string& segmentation,
                        const std::string& colours = "");
  void convert_to_talairach();

  std::vector<float> masked() const;
  std::vector<float> numbers() const;
  std::vector<float> cluster_sig() const;

  std::string summary(const std::string& command_line) const;
  void write(const ClusterPaths& paths, const std::string& command_line) const;
};

}  // namespace gyrus
