#include "base/error.h"
#include "pipeline/stage.h"

namespace gyrus {

Stages qcache_stages(const QcacheChoices& choices) {
  const auto checked = [](const std::string& word) {
    if (word.empty() || word.find_first_of(" \t\r\n/|{}<>@?") != std::string::npos)
      throw Error("-qcache cannot put '{}' into a file's name; use a plain name", word);
    return word;
  };
  Stage stage{
      .flag = "qcache",
      .title = "Qdec Cache ?h",
      .line = format("mris_qcache --s {{subject}} --hemi ?h --target {}{} --meas {} --fwhm {}", checked(choices.target),
                     choices.only_cortex ? "" : " --no-cortex", join(choices.measures, " "), join(choices.widths, " ")),
      .also_reads = "surf/?h.sphere.reg",
      .may_read = format("label/?h.cortex.label surf/?h.white surf/?h.{}.sphere.reg", choices.target)};
  for (const std::string& measure : choices.measures) {
    stage.also_reads += " surf/?h." + checked(measure);
    stage.also_writes += format(" surf/?h.{}.{}.mgh", measure, choices.target);
    for (const std::string& fwhm : choices.widths)
      stage.also_writes += format(" surf/?h.{}.fwhm{}.{}.mgh", measure, checked(fwhm), choices.target);
  }
  return {stage};
}

}  // namespace gyrus
