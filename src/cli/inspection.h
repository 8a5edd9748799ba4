// The checks of a subject's folder. Each is made if the folder has its files.
#pragma once

#include "cli/command.h"
#include "stats/quality.h"
#include "volume/patches.h"
#include "volume/volume.h"

namespace gyrus {

/// A subject's files, and the checks made of them so far.
class Inspection {
 public:
  Inspection(const Context& used, std::string subject_folder) : context(used), folder(std::move(subject_folder)) {}

  std::string path(const std::string& name) const { return folder + "/" + name; }
  /// Of blank-separated names.
  bool has(std::string_view names) const;
  /// mri/NAME.mgz
  Volume scan(const std::string& name) const;

  void add(const std::string& name, double value) { checks.push_back(quality_check(name, value)); }
  /// `place` is in scanner RAS, and `grid` is that of the subject's volumes.
  void add_at(const std::string& name, double value, Vec3d place, const Geometry& grid, const std::string& what = "");

  const Context& context;
  std::string folder;
  std::vector<QualityCheck> checks;
};

/// The scan's quality, and the sizes of the whole brain.
void check_whole_brain(Inspection& subject);
/// Sets the network's labels against the scan, the finder, the mask, the atlas and the later labels.
void check_network_against_volumes(Inspection& subject);
void check_network_against_surfaces(Inspection& subject);
void check_regions(Inspection& subject);

}  // namespace gyrus
