// recon-all is a table of stages. Its flags, its order of work and its logs all come from the rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gyrus {

/// Paths are relative to the subject's folder. A row that mentions `?h` runs once for each hemisphere, with
/// `?h` as lh or rh and `{255|127}` as its left or right choice; `{subject}` is the subject's name.
/// A stage starts once the earlier rows that write its inputs have ended, so it must list all it reads and writes.
struct Stage {
  /// recon-all's flag for it, without the dash. Rows may share one.
  std::string flag;
  /// For the status log.
  std::string title;
  /// The -autorecon that includes it: 1, 2 or 3; 0 for none; `closing` or `on_demand`.
  int part = 0;
  /// The command line. A word `<path` is a file that it reads, `>path` one that it writes, and `@path` one of data/.
  std::string line;
  /// Further files, which the command finds by itself, separated by blanks.
  std::string also_reads;
  std::string also_writes;
  /// Files that it uses if they are there.
  std::string may_read;

  /// The part of a stage that ends every run which works on one of its inputs, even if they prove up to date.
  static constexpr int closing = 4;
  /// The part of a stage that joins every run in which another needs its results.
  static constexpr int on_demand = 5;
};

using Stages = std::vector<Stage>;

struct QcacheChoices {
  std::vector<std::string> measures{"thickness", "area",    "area.pial", "volume",         "curv",
                                    "sulc",      "white.K", "white.H",   "jacobian_white", "w-g.pct.mgh"};
  /// As they are to stand in the files' names.
  std::vector<std::string> widths{"0", "5", "10", "15", "20", "25"};
  std::string target = "fsaverage";
  bool only_cortex = true;
};

/// What changes command lines: recon-all's flags, and files that users may add.
struct StageChoices {
  bool atlas_only = false;
  bool crop_to_256 = false;
  bool keep_resolution = false;
  bool mprage = true;
  bool check_talairach = true;
  bool control_points = false;
  bool pial_edits = false;
  bool has_head_size = true;
  /// Whether aseg.presurf.mgz follows the network, so that the surfaces may lean on it.
  bool has_network_labels = true;
  bool big_ventricles = false;
  bool cut_dura = false;
  std::optional<double> preflood_percent;
  QcacheChoices qcache;

  std::string control_points_flag() const { return control_points ? " -f <tmp/control.dat" : ""; }
  std::string normalize_flags() const { return (mprage ? " -mprage" : "") + control_points_flag(); }

  /// How the lines that place a surface start.
  std::string place_surface() const {
    return std::string(
               "mris_place_surface --adgws-in <surf/autodet.gw.stats.?h.dat --wm <mri/wm.mgz --invol "
               "<mri/brain.finalsurfs.mgz --seg <mri/aseg.presurf.mgz --?h ") +
           (has_network_labels ? "--fine-seg " : "");
  }
};

/// In the table's order.
Stages preprocessing_stages(const StageChoices& choices);
Stages subcortical_stages(const StageChoices& choices);
Stages white_stages(const StageChoices& choices);
Stages spherical_stages();
Stages pial_stages(const StageChoices& choices);
Stages ribbon_stages();
Stages statistics_stages(const StageChoices& choices);
Stages qcache_stages(const QcacheChoices& choices);
Stages closing_stages();

}  // namespace gyrus
