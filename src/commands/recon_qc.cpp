#include <numeric>

#include "cli/atlas_inputs.h"
#include "cli/brain_measures.h"
#include "io/path.h"
#include "io/surface_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/atlas_match.h"
#include "stats/quality.h"
#include "volume/aseg_labels.h"

namespace gyrus::commands {
namespace {

double asymmetry_percent(double left, double right) { return 200 * std::abs(left - right) / (left + right); }

/// Makes each check whose files the subject has.
class Inspection {
 public:
  Inspection(const Context& context, const std::string& folder)
      : context_(context), folder_(folder), measures_(context, folder) {
    if (has("mri/rawavg.mgz")) {
      const Vec3d mm = scan("rawavg").geometry.voxel_size;
      add("coarsest_voxel_mm", std::max({mm.x, mm.y, mm.z}));
    }
    if (has("mri/nu.mgz mri/transforms/talairach.xfm")) check_atlas_fit();
    if (has("mri/norm.mgz mri/aseg.presurf.mgz")) check_labels();
    check_surfaces();
  }

  const std::vector<QualityCheck>& checks() const { return checks_; }

 private:
  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  bool has(std::string_view names) const {
    return std::ranges::all_of(split(names),
                               [&](const std::string& name) { return context_.files.exists(path(name)); });
  }
  Volume scan(const std::string& name) const { return read_scan(context_.files, path("mri/" + name + ".mgz")); }
  void add(const std::string& name, double value) { checks_.push_back(quality_check(name, value)); }
  double intracranial_mm3() { return measures_.value_of("EstimatedTotalIntraCranialVol"); }

  void check_atlas_fit() {
    Device& device = context_.device();
    const AtlasMatch match =
        match_with_atlas(to_image<float>(device, scan("nu")), atlas_on_device(context_, "default"),
                         read_transform(context_.files, path("mri/transforms/talairach.xfm")).scanner_matrix);
    add("atlas_correlation", match.correlation);
    add("brain_outside_scan_percent", 100 * match.missing_share);
    add("intracranial_volume_ml", intracranial_mm3() / 1000);
    if (has("mri/brainmask.mgz")) add("mask_over_intracranial_volume", measures_.value_of("MaskVol-to-eTIV"));
  }

  void check_labels() {
    const Volume labels = scan("aseg.presurf");
    const Volume norm = scan("norm");
    // A run of some stages only may leave files of two resolutions.
    if (!norm.geometry.same_grid(labels.geometry)) return;
    LabelSummaries found =
        summarise_labels(to_image<i32>(context_.device(), labels), to_image<float>(context_.device(), norm));
    const auto ml = [&](int label) {
      return static_cast<double>(found[label].voxels) * labels.geometry.voxel_volume() / 1000;
    };
    double brain_ml = 0;
    for (const auto& [label, summary] : found) brain_ml += aseg::is_brain(label) ? ml(label) : 0;
    if (has("mri/transforms/talairach.xfm"))
      add("brain_over_intracranial_volume", 1000 * brain_ml / intracranial_mm3());
    for (const auto& [side, white, cortex, hippocampus] :
         {std::tuple{"lh_", 2, 3, 17}, std::tuple{"rh_", 41, 42, 53}}) {
      add(side + std::string("contrast_to_noise"), (found[white].mean() - found[cortex].mean()) /
                                                       std::hypot(found[white].deviation(), found[cortex].deviation()));
      add(side + std::string("hippocampus_ml"), ml(hippocampus));
    }
    add("white_matter_asymmetry_percent", asymmetry_percent(ml(2) + ml(78), ml(41) + ml(79)));
  }

  void check_surfaces() {
    std::vector<double> thickness;
    std::vector<double> cortex;
    for (const std::string side : {"lh", "rh"}) {
      if (has(format("surf/{}.orig.nofix", side)))
        add(side + "_surface_holes", measures_.value_of(side + "SurfaceHoles"));
      if (!has(format("surf/{0}.thickness surf/{0}.volume", side))) continue;
      std::vector<float> values = read_vertex_values(context_.files, path(format("surf/{}.thickness", side)));
      // The medial wall has none.
      std::erase_if(values, [](float mm) { return mm < 0.1F; });
      add(side + "_mean_thickness_mm", thickness.emplace_back(std::accumulate(values.begin(), values.end(), 0.0) /
                                                              static_cast<double>(values.size())));
      values = read_vertex_values(context_.files, path(format("surf/{}.volume", side)));
      add(side + "_cortex_ml", cortex.emplace_back(std::accumulate(values.begin(), values.end(), 0.0) / 1000));
    }
    if (thickness.size() < 2) return;
    add("thickness_asymmetry_mm", std::abs(thickness[0] - thickness[1]));
    add("cortex_asymmetry_percent", asymmetry_percent(cortex[0], cortex[1]));
  }

  const Context& context_;
  std::string folder_;
  BrainMeasures measures_;
  std::vector<QualityCheck> checks_;
};

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subject_folder(arguments.positional(0), arguments.text("--sd"));
  const std::vector<QualityCheck> checks = Inspection(context, folder).checks();
  if (checks.empty()) throw Error("{}: it has no results to check; run recon-all first", folder);
  make_folders(folder + "/stats");
  context.files.write(folder + "/stats/qc.json", encode_quality(checks));
  for (const QualityCheck& check : checks) {
    if (check.passed()) continue;
    const bool too_low = check.value < check.low.value_or(check.value);
    context.warn("QUALITY CHECK FAILED for {}: {} is {:.3g}, {} {:g}. {}", file_name_of(folder), check.name,
                 check.value, too_low ? "under" : "over", too_low ? *check.low : *check.high, check.meaning);
  }
  context.print("{} of {} checks passed", std::ranges::count_if(checks, &QualityCheck::passed), checks.size());
}

}  // namespace

Command recon_qc() {
  return {
      .name = "recon_qc",
      .about =
          "Checks a reconstruction, and writes stats/qc.json.\n\nIt makes each check whose files are there. A "
          "failed check is printed, and leaves the exit status at 0. FreeSurfer has no such command.",
      .syntax = {.positionals = "SUBJECT", .options = {option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)")}},
      .run = run};
}

}  // namespace gyrus::commands
