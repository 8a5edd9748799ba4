// The numbers of one reconstruction, for its page and for a cohort's tables.
#pragma once

#include <optional>

#include "io/files.h"

namespace gyrus {

/// What is missing from the folder is empty here.
struct SubjectFigures {
  struct Size {
    std::string name;
    double mm3 = 0;
  };
  struct Region {
    std::string hemisphere, name;
    double thickness_mm = 0, area_mm2 = 0, volume_mm3 = 0;
  };
  struct Check {
    std::string name, meaning;
    std::optional<double> value, low, high;
    bool passed = false, unusual = false;
    /// Where it was found, if it is local.
    std::string place;
  };

  /// The first are of the whole brain, such as eTIV.
  std::vector<Size> totals, structures;
  /// The region `whole_cortex` stands for each hemisphere's mean thickness, area and volume.
  std::vector<Region> regions;
  std::vector<Check> checks;

  static constexpr const char* whole_cortex = "cortex";
};

SubjectFigures read_subject_figures(const Files& files, const std::string& subject_folder);

/// Below a subject's folder.
inline constexpr const char* report_name = "report.html";

}  // namespace gyrus
