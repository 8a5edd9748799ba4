#include "cli/atlas_inputs.h"
#include "cli/robust_options.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/likeness.h"
#include "registration/robust_template.h"
#include "segmentation/head.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

TemplateSettings settings_of(const Arguments& arguments, const Context& context, size_t count) {
  for (const char* name :
       {"--lta", "--ixforms", "--iscaleout", "--iscalein", "--mapmov", "--mapmovhdr", "--weights", "--masks"}) {
    if (arguments.has(name) && arguments.all(name).size() != count)
      throw Error("{} names {} files, but --mov names {}; give one for each", name, arguments.all(name).size(), count);
  }
  TemplateSettings settings{
      .registration = robust_settings(arguments),
      .median = arguments.integer_in("--average", 1, 0, 1) == 1,
      .first = static_cast<size_t>(std::max(arguments.integer_in("--inittp", 1, 0, static_cast<int>(count)) - 1, 0)),
      .stay_with_first = arguments.has("--fixtp"),
      .most_rounds = arguments.has("--noit") || count == 1 ? 0 : arguments.integer_in("--maxit", 6, 0, 1000),
      .stop_mm = arguments.number_in("--epsit", 0.03, 0, 100),
      .interpolation = arguments.has("--finalnearest") ? Interpolation::nearest : Interpolation::cubic};
  for (const std::string& path : arguments.all("--ixforms")) {
    const LinearTransform transform = read_transform(context.files, path);
    settings.starts.push_back(transform.scanner_matrix);
    if (!settings.grid) settings.grid = transform.target;
  }
  if (arguments.integer("--inittp") == 0 && settings.starts.empty()) settings.starts.resize(count);
  for (const std::string& path : arguments.all("--iscalein"))
    settings.intensity_scales.push_back(read_intensity_scale(context.files, path));
  return settings;
}

/// Against the finished template, with the transform held still.
Image<float> outliers_of(const Image<float>& scan, const RobustFit& fit, const Image<float>& average,
                         RobustSettings settings, bool reversed) {
  const Pyramid movable(scan);
  const Pyramid target(average);
  settings.start = fit.matrix;
  settings.start_intensity_scale = fit.intensity_scale;
  RobustFit judged = fit;
  judged.cutoff = register_robustly(movable, target, settings).cutoff;
  return outlier_map(movable, target, judged, average.geometry, {}, reversed);
}

void refuse_other_heads(const Context& context, const std::vector<Image<float>>& scans,
                        const std::vector<RobustFit>& fits, const std::vector<std::string>& paths) {
  // Two people reach 0.4, a head and its mirror image 0.6, and one person's shaken and noisy scans 0.9.
  constexpr double least_likeness = 0.68;
  const Image<float> first = coarsen_to(scans[0], 2);
  const HeadEstimate head = about(paths[0], [&] { return estimate_head(first); });
  const Mask cranium = ball(first.device(), first.geometry, head.centre, 0.85 * head.radius);
  for (size_t k = 1; k < scans.size(); ++k) {
    const Image<float> other = mapped_scan(coarsen_to(scans[k], 2), fits[0].matrix.inverse() * fits[k].matrix, 1,
                                           first.geometry, Interpolation::linear);
    const Mask in_both = erode(closed(both(threshold(first, 1e-20F), threshold(other, 1e-20F)), 2), 6);
    const double likeness = likeness_of_folds(first, other, both(cranium, in_both));
    context.print("{}: its folds correlate with the first scan's at {:.2f}", paths[k], likeness);
    if (likeness >= least_likeness) continue;
    throw Error(
        "{}: it is not the same person, in the same contrast, as {} (their folds correlate at {:.2f}); remove it, and "
        "give it a subject of its own",
        paths[k], paths[0], likeness);
  }
}

void run(const Arguments& arguments, const Context& context) {
  const std::vector<std::string> paths = arguments.all("--mov");
  if (paths.empty()) throw Error("it needs --mov with the scans to average");
  const std::string template_path = arguments.required("--template");
  const TemplateSettings settings = settings_of(arguments, context, paths.size());
  std::vector<Volume> inputs;
  for (const std::string& path : paths) inputs.push_back(read_scan(context.files, path));
  std::vector<Image<float>> scans;
  for (size_t k = 0; k < paths.size(); ++k) {
    Image<float>& scan = scans.emplace_back(to_image<float>(context.device(), inputs[k]));
    if (arguments.has("--masks"))
      scan = masked(scan, read_mask(context, arguments.all("--masks")[k], scan.geometry, 1e-6F));
  }

  const RobustTemplate result = make_robust_template(scans, settings);
  if (arguments.has("--same-person")) refuse_other_heads(context, scans, result.fits, paths);
  const Geometry& grid = result.image.geometry;
  const bool one_type =
      std::ranges::all_of(inputs, [&](const Volume& input) { return input.type() == inputs[0].type(); });
  write_volume(context.files, template_path,
               to_volume(result.image, one_type ? inputs[0].type() : VoxelType::float32, inputs[settings.first].scan));
  for (size_t k = 0; k < paths.size(); ++k) {
    const RobustFit& fit = result.fits[k];
    const auto path_for = [&](const char* name) {
      return arguments.has(name) ? std::optional(arguments.all(name)[k]) : std::nullopt;
    };
    if (const auto path = path_for("--lta"))
      write_transform(context.files, *path,
                      {fit.matrix, scans[k].geometry, grid, paths[k], template_path, {}, arguments.has("--vox2vox")});
    if (const auto path = path_for("--iscaleout")) write_intensity_scale(context.files, *path, fit.intensity_scale);
    if (const auto path = path_for("--mapmov"))
      write_volume(
          context.files, *path,
          to_volume(mapped_scan(scans[k], fit.matrix, fit.intensity_scale, grid, settings.interpolation), inputs[k]));
    if (const auto path = path_for("--weights")) {
      const Image<float> map =
          outliers_of(scans[k], fit, result.image, settings.registration, arguments.has("--oneminusw"));
      write_volume(context.files, *path, to_volume(map, VoxelType::float32));
    }
    if (const auto path = path_for("--mapmovhdr")) {
      inputs[k].geometry =
          Geometry::from_voxel_to_scanner(scans[k].size(), fit.matrix * scans[k].geometry.voxel_to_scanner());
      write_volume(context.files, *path, inputs[k]);
    }
  }
}

}  // namespace

Command mri_robust_template() {
  return {.name = "mri_robust_template",
          .about =
              "Aligns and averages several scans of one head.\n\n"
              "Flags that take several files need one for each scan. Without --sat, --satit applies.",
          .syntax = {.options = with_robust_options({
                         option("--mov", "FILE...", "The scans"),
                         option("--template", "FILE", "The average"),
                         option("--lta", "FILE...", "Write the transforms from the scans to the template"),
                         option("--average", "KIND", "0 for the mean, 1 for the median (1)"),
                         option("--inittp", "N",
                                "The scan to which the others are aligned first; 0 trusts the headers (1)"),
                         flag("--fixtp", "Stay in that scan's space, not in the mean of all"),
                         flag("--same-person", "Refuse scans whose brains are not folded alike"),
                         flag("--noit", "Stop at the first average"),
                         option("--maxit", "N", "The most rounds of aligning to the average (6)"),
                         option("--epsit", "MM", "Stop when no scan moves further (0.03)"),
                         option("--ixforms", "FILE...", "Start from these transforms to the template"),
                         option("--iscalein", "FILE...", "Start from these intensity factors"),
                         option("--iscaleout", "FILE...", "Write the intensity factors; implies --iscale"),
                         option("--masks", "FILE...", "Zero the scans where these are 0"),
                         option("--mapmov", "FILE...", "Write the scans on the template's grid"),
                         option("--mapmovhdr", "FILE...", "Write the scans with only their headers moved"),
                         option("--weights", "FILE...", "Write the outliers on the template's grid; 1 is an outlier"),
                         flag("--oneminusw", "Make 0 the outlier instead"),
                         flag("--finalnearest", "Resample by nearest voxel, not by cubic spline"),
                         no_effect("--seed", "N"),
                     }),
                     .ignore_case = true,
                     .any_dashes = true},
          .run = run};
}

}  // namespace gyrus::commands
