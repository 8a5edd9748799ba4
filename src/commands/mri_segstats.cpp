#include <set>

#include "cli/brain_measures.h"
#include "io/colour_table_file.h"
#include "io/volume_file.h"
#include "volume/arithmetic.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

/// Each flag with the measures that it asks for, in the table's order.
constexpr std::array<std::pair<const char*, const char*>, 7> measures_by_flag{{
    {"--brain-vol-from-seg", "BrainSeg BrainSegNotVent VentricleChoroidVol"},
    {"--surf-ctx-vol", "lhCortex rhCortex Cortex"},
    {"--surf-wm-vol", "lhCerebralWhiteMatter rhCerebralWhiteMatter CerebralWhiteMatter"},
    {"--subcortgray", "SubCortGray"},
    {"--totalgray", "TotalGray"},
    {"--supratent", "SupraTentorial SupraTentorialNotVent"},
    {"--brainmask", "Mask"},
}};

std::string measure_lines(const Arguments& arguments, const Context& context) {
  std::vector<std::string> keys;
  for (const auto& [name, measures] : measures_by_flag) {
    if (arguments.has(name)) keys.emplace_back(measures);
  }
  const bool etiv = arguments.has("--etiv");
  if (etiv && arguments.has("--brain-vol-from-seg")) keys.emplace_back("BrainSegVol-to-eTIV");
  if (etiv && arguments.has("--brainmask")) keys.emplace_back("MaskVol-to-eTIV");
  if (arguments.has("--euler")) keys.emplace_back("lhSurfaceHoles rhSurfaceHoles SurfaceHoles");
  if (etiv) keys.emplace_back("EstimatedTotalIntraCranialVol");
  const bool needs_subject = std::ranges::any_of(keys, [](const std::string& key) { return key != "Mask"; });
  const std::string folder =
      needs_subject ? context.subject_folder(arguments.required("--subject"), arguments.text("--sd")) : "";
  BrainMeasures measures(context, folder, arguments.text("--brainmask"));
  if (const auto path = arguments.text("--stiv")) {
    measures.use_head_size(*path);
    keys.emplace_back("SegmentedTotalIntraCranialVol");
  }
  return measures.lines(join(keys, " "));
}

std::optional<ColourTable> names_of(const Arguments& arguments, const Context& context, const Volume& segmentation) {
  if (const auto path = arguments.text("--ctab")) return read_colour_table(context.files, *path);
  if (!arguments.has("--ctab-default")) return segmentation.colours;
  return read_colour_table(context.files, data_file("colours/aseg.txt"));
}

std::vector<int> reported_labels(const Arguments& arguments, const std::optional<ColourTable>& names,
                                 const LabelSummaries& summaries) {
  const auto asked = arguments.all_integers("--id");
  std::set<int> labels(asked.begin(), asked.end());
  if (asked.empty() && arguments.has("--ctab")) {
    for (const ColourEntry& entry : names->entries) labels.insert(entry.id);
  } else if (asked.empty()) {
    for (const auto& [label, summary] : summaries) labels.insert(label);
    for (const ColourEntry& entry : names.value_or(ColourTable{}).entries) labels.insert(entry.id);
  }
  for (const int label : arguments.all_integers("--excludeid")) labels.erase(label);
  std::erase_if(labels, [&](int label) {
    const bool cerebral = label == 2 || label == 3 || label == 41 || label == 42;
    return label < 0 || (cerebral && arguments.has("--excl-ctxgmwm")) ||
           (!summaries.contains(label) && arguments.position("--empty") <= arguments.position("--nonempty"));
  });
  return {labels.begin(), labels.end()};
}

std::string column_lines(const Arguments& arguments, size_t rows) {
  std::vector<std::array<std::string, 3>> columns{{"Index", "Index", "NA"},
                                                  {"SegId", "Segmentation Id", "NA"},
                                                  {"NVoxels", "Number of Voxels", "unitless"},
                                                  {"Volume_mm3", "Volume", "mm^3"},
                                                  {"StructName", "Structure Name", "NA"}};
  for (const std::string& figure : split(arguments.has("--in") ? "Mean StdDev Min Max Range" : "")) {
    const std::string name = arguments.text("--in-intensity-name").value_or("") + figure;
    columns.push_back({name, "Intensity " + name, arguments.text("--in-intensity-units").value_or("unknown")});
  }
  std::string text;
  std::vector<std::string> headers;
  for (const auto& [header, field, units] : columns) {
    headers.push_back(header);
    text += format("# TableCol {0:2} ColHeader {1}\n# TableCol {0:2} FieldName {2}\n# TableCol {0:2} Units     {3}\n",
                   headers.size(), header, field, units);
  }
  return text + format("# NRows {}\n# NTableCols {}\n# ColHeaders  {}\n", rows, columns.size(), join(headers, " "));
}

std::string intensity_columns(LabelSummary summary) {
  if (summary.voxels == 0) summary.lowest = summary.highest = 0;
  return format(" {:10.4f} {:10.4f} {:10.4f} {:10.4f} {:10.4f}", summary.mean(), summary.deviation(), summary.lowest,
                summary.highest, summary.highest - summary.lowest);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string segmentation_path = arguments.required("--seg");
  const std::string table_path = arguments.required("--sum");
  const Volume segmentation = read_volume(context.files, segmentation_path);
  const auto names = names_of(arguments, context, segmentation);
  const auto image_of = [&](const char* name, bool by_frame = false) {
    const Volume volume =
        read_volume_on_grid(context.files, arguments.required(name), segmentation.geometry, segmentation_path);
    return to_image<float>(context.device(), volume,
                           by_frame ? arguments.integer_in("--frame", 0, 0, volume.frames - 1) : 0);
  };
  Image<i32> labels = to_image<i32>(context.device(), segmentation);
  if (arguments.has("--mask")) {
    const Image<float> mask = image_of("--mask");
    const auto level = static_cast<float>(arguments.number("--maskthresh").value_or(0.5));
    labels = masked(labels, inverted(threshold(rescaled(mask, 1), -level, level)), -1);
  }
  LabelSummaries summaries = summarise_labels(labels, arguments.has("--in") ? image_of("--in", true) : Image<float>{});
  const std::vector<int> reported = reported_labels(arguments, names, summaries);
  std::map<int, double> changes;
  if (arguments.has("--pv")) changes = partial_volume_changes(labels, image_of("--pv"), reported);

  const double voxel_volume = segmentation.geometry.voxel_volume();
  const auto one_line = [](const std::string& text) { return join(split(text, "\r\n"), " "); };
  std::string text = format(
      "# Title Segmentation Statistics\n#\n# generating_program mri_segstats\n# cvs_version gyrus-{}\n# cmdline "
      "mri_segstats {}\n# anatomy_type volume\n#\n",
      version(), one_line(shell_line(arguments.words())));
  if (const auto subject = arguments.text("--subject")) text += format("# subjectname {}\n", one_line(*subject));
  text += measure_lines(arguments, context);
  text += format("# SegVolFile {}\n# VoxelVolume_mm3 {:g}\n{}", one_line(segmentation_path), voxel_volume,
                 column_lines(arguments, reported.size()));
  int row = 0;
  for (const int label : reported) {
    const LabelSummary& summary = summaries[label];
    const ColourEntry* entry = names ? names->find(label) : nullptr;
    text += format("{:3} {:3}  {:8} {:10.1f}  {:<30}{}\n", ++row, label, summary.voxels,
                   (static_cast<double>(summary.voxels) + changes[label]) * voxel_volume,
                   entry != nullptr ? entry->name : format("Seg{:04}", label),
                   arguments.has("--in") ? intensity_columns(summary) : "");
  }
  context.files.write(table_path, std::move(text));
}

}  // namespace

Command mri_segstats() {
  return {
      .name = "mri_segstats",
      .about =
          "Tabulates the volume and intensity of each label of a segmentation.\n\nThe whole-brain measures come from "
          "the files of --subject.",
      .syntax = {.options = {option("--seg", "VOLUME", "The segmentation"),
                             option("--sum|--o", "TABLE", "The output"),
                             option("--in|--i", "VOLUME", "Also summarise this volume's values"),
                             option("--frame", "N", "Its frame, counted from 0 (0)"),
                             option("--in-intensity-name", "NAME", "For its columns' headers"),
                             option("--in-intensity-units", "UNITS", "For its columns' units"),
                             option("--pv", "VOLUME", "Correct the volumes for partial voluming by these intensities"),
                             option("--ctab", "FILE", "Report this colour table's labels, by name"),
                             flag("--ctab-default", "Name the labels of the aseg"),
                             option("--id", "ID...", "Report only these labels"),
                             option("--excludeid|--exclude", "ID...", "Leave these out"),
                             flag("--excl-ctxgmwm", "Leave out cortex and cerebral white matter"),
                             flag("--empty", "Also list labels without voxels"),
                             flag("--nonempty|--non-empty", "Do not list them (the default)"),
                             option("--mask", "VOLUME", "Count only voxels where this exceeds the threshold in size"),
                             option("--maskthresh", "X", "That threshold (0.5)"),
                             option("--subject", "NAME", "The subject, for the measures below"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                             option("--brainmask", "VOLUME", "Measure this mask"),
                             flag("--brain-vol-from-seg", "Measure the brain, with and without ventricles"),
                             flag("--surf-ctx-vol", "Measure the cortex, between its surfaces"),
                             flag("--surf-wm-vol", "Measure the cerebral white matter"),
                             flag("--subcortgray", "Measure the subcortical grey matter"),
                             flag("--totalgray", "Measure all grey matter"),
                             flag("--supratent", "Measure the brain above the tentorium"),
                             flag("--euler", "Count the holes of the surfaces before their repair"),
                             flag("--etiv", "Estimate the intracranial volume from talairach.xfm"),
                             option("--stiv", "FILE", "Report the intracranial volume in this file as sTIV"),
                             no_effect("--seed", "N")}},
      .run = run};
}

}  // namespace gyrus::commands
