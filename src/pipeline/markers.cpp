#include "pipeline/markers.h"

#include <map>

namespace gyrus {
namespace {

/// A stage's flag, then the names that FreeSurfer gives its markers.
constexpr std::string_view marker_names =
    "motioncor motion_correct conform, nuintensitycor nu, talairach talairach skull.lta, normalization inorm1, "
    "skullstrip skull_strip, gcareg em_register, canorm ca_normalize, careg ca_register, calabel ca_label, "
    "asegmerge asegmerge, normalization2 inorm2, segmentation wmsegment, fill fill, tessellate ?h.tessellate, "
    "smooth1 ?h.smoothwm1, inflate1 ?h.inflate1, qsphere ?h.qsphere, fix ?h.topofix, "
    "autodetgwstats ?h.autodet.gw.stats, white-preaparc ?h.white.preaparc, cortex-label ?h.cortex ?h.cortex+hipamyg, "
    "smooth2 ?h.smoothwm2, inflate2 ?h.inflate2, curvHK ?h.white.H.K ?h.inflate.H.K, curvstats ?h.curvstats, "
    "sphere ?h.sphmorph, surfreg ?h.sphreg, jacobian_white ?h.jacobian_white, avgcurv ?h.avgcurv, cortparc ?h.aparc, "
    "white ?h.white, pial ?h.pial, pctsurfcon ?h.pctsurfcon, cortribbon cortical_ribbon, hyporelabel relabelhypos, "
    "apas2aseg apas2aseg, wmparc wmaparc.stats, parcstats ?h.aparcstats, segstats segstats";

}  // namespace

void write_markers(const std::vector<Step>& steps, const Files& files, const std::string& subject_folder,
                   bool replace) {
  std::map<std::string, std::string> contents;
  for (const std::string& entry : split(marker_names, ",")) {
    const std::vector<std::string> words = split(entry);
    for (const Step& step : steps) {
      if (step.flag != words[0]) continue;
      for (const std::string& name : std::span(words).subspan(1)) {
        if (name.starts_with("?h") && step.hemisphere.empty()) continue;
        contents[replace_all(name, "?h", step.hemisphere)] += shell_line(step.words) + "\n";
      }
    }
  }
  for (const auto& [name, lines] : contents) {
    const std::string path = format("{}/touch/{}.touch", subject_folder, name);
    if (!files.exists(path) || (replace && *files.read(path) != lines)) files.write(path, lines);
  }
}

}  // namespace gyrus
