#include "cli/inspection.h"

#include <numeric>

#include "cli/atlas_inputs.h"
#include "cli/brain_measures.h"
#include "cli/surface_inputs.h"
#include "io/head_files.h"
#include "io/subject_files.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/atlas_match.h"
#include "registration/normal_equations.h"
#include "surface/region_places.h"
#include "volume/aseg_labels.h"

namespace gyrus {
namespace {

double asymmetry_percent(double left, double right) { return 200 * std::abs(left - right) / (left + right); }

void check_atlas_fit(Inspection& subject, BrainMeasures& measures) {
  constexpr double brain_radius_mm = 70;
  const Context& context = subject.context;
  const auto transform = [&](const std::string& name) {
    return read_transform(context.files, subject.path("mri/transforms/" + name)).scanner_matrix;
  };
  const Atlas atlas = atlas_on_device(context, "default");
  const Affined by_skull = transform("talairach.xfm");
  const bool has_brain_fit = subject.has("mri/transforms/talairach_with_skull.lta");
  const Affined by_brain = has_brain_fit ? transform("talairach_with_skull.lta") : by_skull;
  const AtlasMatch match = match_with_atlas(to_image<float>(context.device(), subject.scan("nu")), atlas, by_brain);
  subject.add("atlas_correlation", match.correlation);
  subject.add("brain_outside_scan_percent", 100 * match.missing_share);
  if (has_brain_fit) {
    subject.add("talairach_gap_mm",
                rms_distance(by_skull * by_brain.inverse(), Affined{}, atlas.cells.centre, brain_radius_mm));
  }
  subject.add("intracranial_volume_ml", measures.value_of("EstimatedTotalIntraCranialVol") / 1000);
  if (subject.has("mri/brainmask.mgz"))
    subject.add("mask_over_intracranial_volume", measures.value_of("MaskVol-to-eTIV"));
}

void check_labels(Inspection& subject, BrainMeasures& measures) {
  Device& device = subject.context.device();
  const Volume labels = subject.scan("aseg.presurf");
  const Volume norm = subject.scan("norm");
  // A run of some stages only may leave files of two resolutions.
  if (!norm.geometry.same_grid(labels.geometry)) return;
  LabelSummaries found = summarise_labels(to_image<i32>(device, labels), to_image<float>(device, norm));
  const auto ml = [&](int label) {
    return static_cast<double>(found[label].voxels) * labels.geometry.voxel_volume() / 1000;
  };
  double brain_ml = 0;
  for (const auto& [label, summary] : found) brain_ml += aseg::is_brain(label) ? ml(label) : 0;
  if (subject.has("mri/transforms/talairach.xfm"))
    subject.add("brain_over_intracranial_volume", 1000 * brain_ml / measures.value_of("EstimatedTotalIntraCranialVol"));
  for (const auto& [side, white, cortex, hippocampus] : {std::tuple{"lh_", 2, 3, 17}, std::tuple{"rh_", 41, 42, 53}}) {
    subject.add(
        side + std::string("contrast_to_noise"),
        (found[white].mean() - found[cortex].mean()) / std::hypot(found[white].deviation(), found[cortex].deviation()));
    subject.add(side + std::string("hippocampus_ml"), ml(hippocampus));
  }
  subject.add("white_matter_asymmetry_percent", asymmetry_percent(ml(2) + ml(78), ml(41) + ml(79)));
}

void check_surfaces(Inspection& subject, BrainMeasures& measures) {
  const Files& files = subject.context.files;
  std::vector<double> thickness;
  std::vector<double> cortex;
  for (const std::string side : {"lh", "rh"}) {
    if (subject.has(format("surf/{}.orig.nofix", side)))
      subject.add(side + "_surface_holes", measures.value_of(side + "SurfaceHoles"));
    if (!subject.has(format("surf/{0}.thickness surf/{0}.volume", side))) continue;
    std::vector<float> values = read_vertex_values(files, subject.path(format("surf/{}.thickness", side)));
    // The medial wall has none.
    std::erase_if(values, [](float mm) { return mm < 0.1F; });
    thickness.push_back(std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
    subject.add(side + "_mean_thickness_mm", thickness.back());
    values = read_vertex_values(files, subject.path(format("surf/{}.volume", side)));
    subject.add(side + "_cortex_ml", cortex.emplace_back(std::accumulate(values.begin(), values.end(), 0.0) / 1000));
  }
  if (thickness.size() < 2) return;
  subject.add("thickness_asymmetry_mm", std::abs(thickness[0] - thickness[1]));
  subject.add("cortex_asymmetry_percent", asymmetry_percent(cortex[0], cortex[1]));
}

void check_regions_of(Inspection& subject, const std::string& hemisphere) {
  const Context& context = subject.context;
  const std::string white_name = format("surf/{}.white", hemisphere);
  const std::string regions_name = format("label/{}.aparc.annot", hemisphere);
  if (!subject.has(white_name) || !subject.has(regions_name)) return;
  const Surface white = read_surface(context.files, subject.path(white_name));
  const Annotation annotation = read_annotation(context.files, subject.path(regions_name));
  const RegionAtlas atlas = read_region_atlas(context, spherical_atlas_path("default", hemisphere, "aparc"));
  // A run of some stages only may leave files of two meshes.
  if (annotation.regions.size() != white.vertices.size() || !white.geometry ||
      !std::ranges::equal(annotation.table.entries, atlas.table.entries, {}, &ColourEntry::name, &ColourEntry::name))
    return;
  const std::vector<Vec3> places =
      read_folding_atlas(context, spherical_atlas_path("default", hemisphere, "folding")).places;
  const StrayRegion stray =
      most_stray_region({white.vertices, annotation.regions}, {places, std::span(atlas.regions).first(places.size())});
  subject.add_at(hemisphere + "_region_out_of_place_percent", 100 * stray.share,
                 white.geometry->surface_to_scanner()(stray.place.as<double>()), *white.geometry,
                 atlas.table.find(stray.region)->name + (stray.is_missing ? ", which is missing" : ""));
}

}  // namespace

bool Inspection::has(std::string_view names) const {
  return std::ranges::all_of(split(names), [&](const std::string& name) { return context.files.exists(path(name)); });
}

Volume Inspection::scan(const std::string& name) const {
  return read_scan(context.files, path("mri/" + name + ".mgz"));
}

void Inspection::add_at(const std::string& name, double value, Vec3d place, const Geometry& grid,
                        const std::string& what) {
  add(name, value);
  if (checks.back().value > 0)
    checks.back().place = {round_to_int(grid.voxel_to_scanner().inverse()(place).as<float>()), place, what};
}

void check_whole_brain(Inspection& subject) {
  BrainMeasures measures(subject.context, subject.folder);
  if (subject.has("mri/rawavg.mgz")) {
    const Vec3d mm = subject.scan("rawavg").geometry.voxel_size;
    subject.add("coarsest_voxel_mm", std::max({mm.x, mm.y, mm.z}));
  }
  if (subject.has(head_size_file)) {
    const HeadSize size = subject.context.files.decode(subject.path(head_size_file), decode_head_size);
    subject.add("head_size_is_measured", size.kind == HeadSizeKind::measured ? 1 : 0);
  }
  if (subject.has("mri/nu.mgz mri/transforms/talairach.xfm")) check_atlas_fit(subject, measures);
  if (subject.has("mri/norm.mgz mri/aseg.presurf.mgz")) check_labels(subject, measures);
  check_surfaces(subject, measures);
}

void check_regions(Inspection& subject) {
  for (const char* hemisphere : {"lh", "rh"}) check_regions_of(subject, hemisphere);
}

}  // namespace gyrus
