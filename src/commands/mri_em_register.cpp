#include "cli/atlas_inputs.h"
#include "io/head_files.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/affine_to_atlas.h"
#include "registration/atlas_match.h"
#include "registration/skull_fit.h"

namespace gyrus::commands {
namespace {

/// Real T1 scans reach 0.6 to 0.9.
constexpr double least_correlation = 0.3, doubtful_correlation = 0.5;
/// Real T1 scans reach 1.2 or more.
constexpr double least_white_over_cortex = 1.08;

void check_fit(const Image<float>& scan, const Atlas& atlas, const AffineFit& fit) {
  if (fit.correlation < least_correlation) {
    throw Error(
        "it is not like a T1-weighted head (correlation {:.2f} with the atlas); check its contrast, orientation and "
        "voxel size",
        fit.correlation);
  }
  const AtlasMatch match = match_with_atlas(scan, atlas, fit.matrix);
  if (match.expected_white_over_cortex > least_white_over_cortex && match.white_over_cortex < least_white_over_cortex) {
    throw Error(
        "its white matter is {:.2f} times as bright as its cortex, so it is not a T1-weighted head; give that scan",
        match.white_over_cortex);
  }
}

BrainPlace place_of(const FoundHead& head) {
  const Vec3d centre = measure_mask(threshold(head.brain, 0.5F)).centroid;
  return {head.brain.geometry.voxel_to_scanner()(centre), std::cbrt(head.cavity_mm3() / mni305_cavity_mm3)};
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input_path = arguments.positional(0);
  const Volume input = read_scan(context.files, input_path);
  const Atlas atlas = atlas_on_device(context, arguments.positional(1), atlas_parts(arguments));
  AffineSettings settings{.rigid = arguments.has("-rigid"),
                          .most_degrees = arguments.number_in("-max_angle", 30, 0, 180)};
  if (const auto path = arguments.text("-t")) settings.start = read_transform(context.files, *path).scanner_matrix;

  Image<float> scan = to_image<float>(context.device(), input);
  if (const auto path = arguments.text("-mask")) scan = masked(scan, read_mask(context, *path, scan.geometry, 5));
  std::optional<FoundHead> head;
  if (const auto path = arguments.text("-head")) {
    head = read_found_head(context.files, context.device(), *path);
    settings.brain = place_of(*head);
    scan = masked(scan, head->cavity_on(scan.geometry));
  }
  const AffineFit fit = about(input_path, [&] { return fit_affine_to_atlas(scan, atlas, settings); });
  if (!arguments.has("-no-check")) about(input_path, [&] { check_fit(scan, atlas, fit); });
  if (fit.correlation < doubtful_correlation)
    context.warn("{}: it matches the atlas poorly (correlation {:.2f}); look at the result", input_path,
                 fit.correlation);

  LinearTransform transform{
      fit.matrix, input.geometry, atlas.volume, input_path, atlas_path(arguments.positional(1)), {}, true};
  write_transform(context.files, arguments.positional(2), transform);
  if (head) transform.scanner_matrix = fit_to_skull(head->cavity, atlas, fit.matrix);
  if (const auto path = arguments.text("-xfm")) write_transform(context.files, *path, transform);
  const std::string report = format("Fitted the atlas's {}: correlation {:.3f}, determinant {:.3f}",
                                    fit.with_head ? "head" : "brain", fit.correlation, fit.matrix.determinant());
  context.files.write(side_file(arguments, "-log", ".log"), report + "\n");
  context.print("{}", report);
}

}  // namespace

Command mri_em_register() {
  return {.name = "mri_em_register",
          .about =
              "Finds the affine transform from a scan to an atlas.\n\n"
              "ATLAS is a GCA file, or the word default for the shipped one, which lies in MNI305 space. OUT is an "
              "LTA from the scan's voxels to the atlas's, or an XFM. Whether the scan has its skull is found from "
              "the image, so -skull and -uns, which choose FreeSurfer's samples, change nothing.",
          .syntax = {.positionals = "IN ATLAS OUT",
                     .options = with_atlas_options({
                         option("-mask", "FILE", "Zero the scan where this volume is below 5"),
                         option("-head", "FILE",
                                "A result of mri_synthstrip --shares. It starts the fit, and -xfm follows its skull"),
                         option("-t", "LTA", "Try this start besides the search's"),
                         flag("-no-check", "Accept a scan that does not look like a T1-weighted head"),
                         flag("-rigid", "No scaling or shear"),
                         option("-max_angle", "DEGREES", "How far the head may be turned (30)"),
                         option("-xfm", "FILE", "Also write the transform here, such as talairach.xfm"),
                         option("-log", "FILE", "The fit's figures (OUT's stem with .log, in the working folder)"),
                         refused("-l", "longitudinal time points are not supported"),
                         no_effect("-skull"),
                         no_effect("-uns", "CELLS"),
                         no_effect("-spacing", "N"),
                         no_effect("-s", "N"),
                         no_effect("-noiscale"),
                         no_effect("-transonly"),
                         no_effect("-max_scale", "FRACTION"),
                         no_effect("-clamp", "X"),
                         no_effect("-prior", "P"),
                     }),
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
