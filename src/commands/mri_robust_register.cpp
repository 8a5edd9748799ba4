#include "cli/atlas_inputs.h"
#include "cli/robust_options.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/entropy.h"
#include "registration/robust_template.h"

namespace gyrus::commands {
namespace {

struct Side {
  std::string path;
  Volume volume;
};

Side read_side(const Context& context, const std::string& path) { return {path, read_scan(context.files, path)}; }

Pyramid pyramid_of(const Context& context, const Side& side, const std::optional<std::string>& mask, bool on_entropy) {
  Image<float> scan = to_image<float>(context.device(), side.volume);
  if (on_entropy) scan = local_entropy(scan);
  if (mask) scan = masked(scan, read_mask(context, *mask, scan.geometry, 1e-6F));
  return about(side.path, [&] { return Pyramid(scan); });
}

RobustSettings settings_of(const Arguments& arguments, const Context& context) {
  RobustSettings settings = robust_settings(arguments);
  if (settings.cost == RegistrationCost::robust && !arguments.has("--sat") && !arguments.has("--satit"))
    throw Error("the robust cost needs --satit, or --sat with a threshold");
  const bool by_difference =
      settings.cost == RegistrationCost::robust || settings.cost == RegistrationCost::least_squares;
  if (!by_difference && (arguments.has("--weights") || arguments.has("--halfweights")))
    throw Error("--weights and --halfweights need --cost ROB or LS");
  if (arguments.has("--noinit")) settings.start = Affined{};
  if (const auto path = arguments.text("--ixform"))
    settings.start = read_transform(context.files, *path).scanner_matrix;
  if (const auto path = arguments.text("--iscalein"))
    settings.start_intensity_scale = read_intensity_scale(context.files, *path);
  settings.try_orientations = arguments.has("--initorient");
  settings.symmetric = !arguments.has("--nosym");
  settings.iterations = arguments.integer_in("--maxit", 5, 0, 10000);
  settings.stop_mm = arguments.number_in("--epsit", 0.01, 1e-6, 100);
  settings.least_side =
      arguments.has("--nomulti") ? settings.most_side : arguments.integer_in("--minsize", 16, 1, 100000);
  settings.most_side = arguments.integer_in("--maxsize", settings.most_side, 16, settings.most_side);
  return settings;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string lta_path = arguments.required("--lta");
  const RobustSettings settings = settings_of(arguments, context);
  const Side movable = read_side(context, arguments.required("--mov"));
  const Side target = read_side(context, arguments.required("--dst"));
  const Pyramid movable_pyramid = pyramid_of(context, movable, arguments.text("--maskmov"), settings.on_entropy);
  const Pyramid target_pyramid = pyramid_of(context, target, arguments.text("--maskdst"), settings.on_entropy);
  const RobustFit fit = register_robustly(movable_pyramid, target_pyramid, settings);

  const auto write_lta = [&](const std::string& path, const Side& from, const Affined& matrix, const Geometry& grid,
                             const std::string& grid_path) {
    write_transform(context.files, path,
                    {matrix, from.volume.geometry, grid, from.path, grid_path, {}, arguments.has("--vox2vox")});
  };
  const auto write_mapped = [&](const std::string& flag, const Side& from, const Affined& matrix, double gain,
                                const Geometry& grid) {
    if (!arguments.has(flag)) return;
    const Image<float> mapped =
        mapped_scan(to_image<float>(context.device(), from.volume), matrix, gain, grid, Interpolation::cubic);
    write_volume(context.files, arguments.required(flag), to_volume(mapped, from.volume));
  };
  const auto write_weights = [&](const std::string& flag, const Geometry& grid, const Affined& to_target) {
    if (!arguments.has(flag)) return;
    const Image<float> map =
        outlier_map(movable_pyramid, target_pyramid, fit, grid, to_target, arguments.has("--oneminusw"));
    write_volume(context.files, arguments.required(flag), to_volume(map, VoxelType::float32));
  };

  const Geometry& grid = target.volume.geometry;
  write_lta(lta_path, movable, fit.matrix, grid, target.path);
  if (const auto path = arguments.text("--iscaleout")) write_intensity_scale(context.files, *path, fit.intensity_scale);
  write_mapped("--mapmov", movable, fit.matrix, fit.intensity_scale, grid);
  write_weights("--weights", grid, {});
  if (const auto path = arguments.text("--mapmovhdr")) {
    Volume moved = movable.volume;
    moved.geometry =
        Geometry::from_voxel_to_scanner(moved.geometry.size, fit.matrix * moved.geometry.voxel_to_scanner());
    write_volume(context.files, *path, moved);
  }

  const Affined half_to_target = settings.symmetric ? square_root(fit.matrix) : Affined{};
  const Affined target_to_half = half_to_target.inverse();
  Geometry half = grid;
  half.centre = target_to_half(grid.centre);
  write_mapped("--halfmov", movable, target_to_half * fit.matrix, std::sqrt(fit.intensity_scale), half);
  write_mapped("--halfdst", target, target_to_half, 1 / std::sqrt(fit.intensity_scale), half);
  write_weights("--halfweights", half, half_to_target);
  if (const auto path = arguments.text("--halfmovlta"))
    write_lta(*path, movable, target_to_half * fit.matrix, half, arguments.text("--halfmov").value_or(""));
  if (const auto path = arguments.text("--halfdstlta"))
    write_lta(*path, target, target_to_half, half, arguments.text("--halfdst").value_or(""));

  context.print("Moved by {:.3f} mm RMS; intensity scale {:.4f}",
                rms_distance(fit.matrix, {}, movable_pyramid.centre, 100), fit.intensity_scale);
  if (settings.cost == RegistrationCost::robust) context.print("Saturation {:.3f}", fit.saturation);
}

}  // namespace

Command mri_robust_register() {
  return {.name = "mri_robust_register",
          .about = "Aligns two scans of one head, symmetrically and ignoring where they differ.",
          .syntax = {.options = with_robust_options({
                         option("--mov|-M", "FILE", "The movable scan"),
                         option("--dst|-D", "FILE", "The target"),
                         option("--lta", "FILE", "The result, from the movable to the target"),
                         option("--ixform|--transform", "FILE", "Start from this LTA or XFM; the result includes it"),
                         flag("--noinit", "Start from the headers, not from aligned centres"),
                         flag("--initorient", "Also try starts turned by 45 degrees about each axis"),
                         flag("--nosym", "Compare in the target's space, not halfway"),
                         option("--iscalein", "FILE", "Start from this intensity factor"),
                         option("--iscaleout", "FILE", "Write the intensity factor; implies --iscale"),
                         option("--maxit", "N", "Iterations at each coarser level (5)"),
                         option("--epsit", "MM", "The stopping distance (0.01)"),
                         flag("--nomulti", "Use the finest level only"),
                         option("--minsize", "VOXELS", "The least side of the coarsest level (24 at the least)"),
                         option("--maxsize", "VOXELS", "The greatest side of the finest level"),
                         option("--maskmov", "FILE", "Zero the movable where this volume is 0"),
                         option("--maskdst", "FILE", "Zero the target where this volume is 0"),
                         option("--mapmov|--warp", "FILE", "Write the movable on the target's grid"),
                         option("--mapmovhdr", "FILE", "Write the movable with only its header moved"),
                         option("--weights", "FILE", "Write the outliers on the target's grid; 1 is an outlier"),
                         flag("--oneminusw", "Make 0 the outlier instead"),
                         option("--halfmov", "FILE", "Write the movable in the halfway space"),
                         option("--halfdst", "FILE", "Write the target there"),
                         option("--halfweights", "FILE", "Write the outliers there"),
                         option("--halfmovlta", "FILE", "Write the transform from the movable to there"),
                         option("--halfdstlta", "FILE", "Write the transform from the target to there"),
                     }),
                     .ignore_case = true,
                     .any_dashes = true},
          .run = run};
}

}  // namespace gyrus::commands
