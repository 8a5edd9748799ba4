#include "report/run_sections.h"

#include "io/text_table.h"
#include "report/html.h"

namespace gyrus {
namespace {

struct Span {
  double start, seconds;
};

struct StageTime {
  std::string title;
  std::vector<Span> spans;
};

std::vector<StageTime> decode_times(std::string_view text) {
  const TextRows table(text, '\t');
  std::vector<StageTime> stages;
  for (const TextLine& row : table.rows) {
    if (row.words[0] == "stage") continue;
    const Span span{table.number(row, 3), table.number(row, 4)};
    auto stage = std::ranges::find(stages, row.words[0], &StageTime::title);
    if (stage == stages.end()) stage = stages.insert(stage, {row.words[0], {}});
    stage->spans.push_back(span);
  }
  return stages;
}

/// The rest of the last line that starts so.
std::string line_after(const Files& files, const std::string& path, const std::string& start) {
  std::string rest;
  for (const std::string& line : split(files.exists(path) ? *files.read(path) : "", "\n")) {
    if (line.starts_with(start)) rest = line.substr(start.size());
  }
  return rest;
}

}  // namespace

std::string failure_section(const Files& files, const std::string& subject_folder) {
  if (!files.exists(subject_folder + "/scripts/recon-all.error")) return "";
  return format("<p id=\"failure\" class=\"bad\">The last run failed. {}</p>\n",
                escaped(line_after(files, subject_folder + "/scripts/recon-all.log", "ERROR: ")));
}

std::string times_section(const Files& files, const std::string& subject_folder) {
  const std::string path = subject_folder + "/scripts/stage-times.tsv";
  if (!files.exists(path)) return "";
  const std::vector<StageTime> stages = files.decode(path, decode_times);
  double end = 0.001;
  for (const StageTime& stage : stages) {
    for (const Span span : stage.spans) end = std::max(end, span.start + span.seconds);
  }
  std::vector<std::vector<std::string>> rows;
  for (const StageTime& stage : stages) {
    double seconds = 0;
    std::string bars;
    for (const Span span : stage.spans) {
      seconds += span.seconds;
      bars += format("<rect x=\"{:.2f}%\" width=\"{:.2f}%\" height=\"12\"/>", 100 * span.start / end,
                     std::max(100 * span.seconds / end, 0.2));
    }
    rows.push_back({escaped(stage.title), format("{:.2f}", seconds),
                    format("<svg width=\"560\" height=\"12\" fill=\"#0969da\" fill-opacity=\".6\">{}</svg>", bars)});
  }
  return format("<h2>Stage times</h2>\n<p>The last run took {:.1f} s on {}. Stages run side by side.</p>\n{}", end,
                escaped(line_after(files, subject_folder + "/scripts/recon-all.env", "DEVICE ")),
                html_table({"Stage", "Seconds", "When"}, rows));
}

std::string methods_section(const Files& files, const std::string& subject_folder) {
  const std::string version = line_after(files, subject_folder + "/scripts/lastcall.build-stamp.txt", "gyrus-");
  if (version.empty()) return "";
  const bool network = files.exists(subject_folder + "/mri/aseg.network.mgz");
  return format(
      "<h2>Methods</h2>\n<p id=\"methods\">T1-weighted images were processed with gyrus {}, an independent "
      "implementation of the FreeSurfer processing stream (Dale, Fischl and Sereno, 1999). Images were corrected for "
      "intensity bias (Sled, Zijdenbos and Evans, 1998) and skull-stripped by a watershed (Ségonne et al., 2004). "
      "Subcortical structures were labelled with a deformable probabilistic atlas (Fischl et al., 2002; Ashburner and "
      "Friston, 2005){}, built from the label maps of Billot et al. (2023) and scans of Snoek et al. (2021). The white "
      "matter's topology was corrected (Han et al., 2002), white and pial surfaces were placed, and cortical thickness "
      "was measured between them. The surfaces were inflated and mapped to a sphere (Fischl, Sereno and Dale, 1999), "
      "registered to fsaverage by their folding (Fischl, Sereno, Tootell and Dale, 1999) and divided into the regions "
      "of Desikan et al. (2006).</p>\n<p class=\"note\">CITATION.cff, which comes with gyrus, has the full references. "
      "Results differ from FreeSurfer's, so do not mix the two in one study. gyrus is not a medical device.</p>\n",
      escaped(version), network ? " combined with a convolutional network (Ronneberger, Fischer and Brox, 2015)" : "");
}

}  // namespace gyrus
