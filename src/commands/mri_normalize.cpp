#include "cli/command.h"
#include "io/control_points.h"
#include "io/volume_file.h"
#include "segmentation/normalise.h"
#include "volume/arithmetic.h"
#include "volume/conform.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

Mask white_matter_of(const Image<i32>& aseg, const Geometry& grid, int erosions) {
  const Mask white = where_labels(aseg, {2, 41, 7, 46, 251, 252, 253, 254, 255});
  const Mask core = erode(crop(white, measure_mask(white).box.grown(1)), erosions * aseg.geometry.voxel_size.x);
  return resample_nearest(core, grid);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input_path = arguments.positional(0);
  const Volume input = read_scan(context.files, input_path);
  Device& device = context.device();
  Image<float> image = rescaled(to_image<float>(device, input), 1);
  const bool conform = arguments.position("-conform") > arguments.position("-noconform");
  if (conform) image = resample_linear(image, conformed_geometry(image.geometry));
  if (const auto path = arguments.text("-mask")) {
    // 1 marks voxels that were erased by hand.
    image = masked(image, resample_nearest(threshold(to_image<float>(device, read_volume(context.files, *path)), 2),
                                           image.geometry));
  }

  NormaliseSettings settings{
      .passes = arguments.integer_in("-n", 2, 0, 20),
      .above = static_cast<float>(arguments.number_in("-a", 25, 1, 145)),
      .below = static_cast<float>(arguments.number_in("-b", arguments.has("-mprage") ? 15 : 10, 1, 100)),
      .sigma_mm = arguments.number_in("-sigma", 8, 1, 100),
      .steepest = arguments.number_in("-g", 1, 0.01, 100)};
  if (arguments.has("-gentle")) settings.passes = 0;
  if (const auto path = arguments.text("-aseg")) {
    settings.region = white_matter_of(to_image<i32>(device, read_volume(context.files, *path)), image.geometry,
                                      arguments.integer_in("-erode", 1, 0, 10));
    if (measure_mask(settings.region).voxels == 0)
      throw Error("{}: it has no white matter (labels 2 and 41) within {}", *path, input_path);
  }
  if (const auto path = arguments.text("-f"))
    settings.manual_points =
        mask_of_points(device, image.geometry, read_control_points(context.files, *path, image.geometry));

  const Normalised result = about(input_path, [&] { return normalise_white_matter(image, settings); });
  context.print("{} control points", measure_mask(result.control_points).voxels);
  write_volume(context.files, arguments.positional(1),
               to_volume(result.image, conform ? VoxelType::uchar : input.type(), input.scan));
}

}  // namespace

Command mri_normalize() {
  return {.name = "mri_normalize",
          .about = "Brings the white matter of a T1-weighted scan to 110 throughout.",
          .syntax = {.positionals = "IN OUT",
                     .options = {option("-aseg", "VOLUME", "Take control points from this segmentation's white matter"),
                                 option("-erode", "N", "Voxels to erode from that white matter (1)"),
                                 option("-mask", "VOLUME", "Zero the scan where this is 0 or 1"),
                                 option("-f", "FILE", "Further control points, as in control.dat"),
                                 option("-n", "N", "Passes that let the control points spread (2)"),
                                 flag("-gentle", "No such passes"),
                                 option("-a", "N", "How far above 110 a control point may be (25)"),
                                 option("-b", "N", "How far below (10)"), flag("-mprage", "The same as -b 15"),
                                 option("-sigma", "MM", "Smoothness of the gain (8)"),
                                 option("-g", "N", "The steepest gain, in intensity per mm (1)"),
                                 flag("-conform", "Conform the scan first"),
                                 flag("-noconform", "Keep its grid (the default)"), no_effect("-seed", "N"),
                                 refused("-surface|-min_dist|-nonmax_suppress",
                                         "control points cannot be taken from surfaces; use -aseg")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
