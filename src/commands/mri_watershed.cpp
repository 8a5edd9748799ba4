#include "cli/atlas_inputs.h"
#include "io/head_files.h"
#include "io/network_file.h"
#include "io/surface_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "registration/affine_to_atlas.h"
#include "segmentation/skull_strip.h"
#include "volume/arithmetic.h"
#include "volume/components.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus::commands {
namespace {

HeadEstimate head_of(const Arguments& arguments, const Image<float>& image) {
  HeadEstimate head = estimate_head(image);
  if (arguments.has("-T1")) head.white_intensity = white_level;
  if (arguments.has("-c"))
    head.centre = image.geometry.voxel_to_scanner()(
        {*arguments.number("-c", 0), *arguments.number("-c", 1), *arguments.number("-c", 2)});
  if (arguments.has("-r"))
    head.radius = arguments.number_in("-r", 0, 1, 1000) * std::cbrt(image.geometry.voxel_volume());
  return head;
}

Mask watershed_brain(const Arguments& arguments, const Context& context, const Image<float>& scan,
                     const HeadEstimate& head) {
  WatershedSettings settings{.preflood_percent = static_cast<float>(arguments.number_in("-h", 25, 0, 100)),
                             .outside_weight = static_cast<float>(arguments.number_in("-w", 0.82, 0, 1))};
  const auto seeds = arguments.all_numbers("-s");
  for (size_t k = 0; k < seeds.size(); k += 3)
    settings.seeds.push_back(scan.geometry.voxel_to_scanner()({seeds[k], seeds[k + 1], seeds[k + 2]}));
  if (!arguments.has("-brain_atlas") && !arguments.has("-atlas")) {
    settings.least_mean_prior =
        arguments.has("-n") ? 2.F : static_cast<float>(arguments.number_in("-t", 100, 0, 1000) / 200);
    return brain_by_watershed(scan, head, settings);
  }
  const Atlas atlas = atlas_on_device(context, arguments.text("-brain_atlas").value_or("default"));
  const auto lta = arguments.text("-brain_atlas", 1);
  const Affined to_atlas =
      lta ? read_transform(context.files, *lta).scanner_matrix : fit_affine_to_atlas(scan, atlas).matrix;
  settings.prior = [&](const Geometry& grid) { return brain_prior(atlas, grid, to_atlas); };
  settings.least_mean_prior = arguments.has("-n") ? 2.F : static_cast<float>(arguments.number_in("-b", 0.32, 0, 1));

  return brain_by_watershed(scan, head, settings);
}

std::optional<FoundHead> found_head(const Arguments& arguments, const Context& context, const Image<float>& scan) {
  if (arguments.has("-no-finder")) return {};
  if (const auto path = arguments.text("-head")) return read_found_head(context.files, scan.device(), *path);
  const Network finder = read_network(context.files, data_file("network/finder.net"));
  return about(arguments.positional(-2), [&] { return find_head(finder, scan); });
}

void write_shell(const Arguments& arguments, const Context& context, const std::string& path, Surface surface,
                 const Geometry& grid) {
  surface.geometry = grid;
  surface.volume_file = arguments.positional(-2);
  if (arguments.has("-useSRAS")) {
    const Affine to_surface = grid.surface_to_scanner().inverse().as<float>();
    for (Vec3& vertex : surface.vertices) vertex = to_surface(vertex);
    surface.in_scanner_space = false;
  }
  write_surface(context.files, path, surface);
}

/// Where the two masks differ, an edited 0 or 1 stands, and any other edit brings the input's voxel back.
Volume with_edits(const Arguments& arguments, const Context& context, const Volume& input, Volume stripped) {
  const auto mask_values = [&](size_t index) {
    return read_volume_on_grid(context.files, arguments.required("-keep", index), input.geometry,
                               arguments.positional(-2))
        .as_floats();
  };
  const auto before = mask_values(0);
  const auto after = mask_values(1);
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        const auto& original = std::get<std::vector<Value>>(input.voxels);
        for (size_t i = 0; i < values.size(); ++i) {
          if (before[i] != after[i])
            values[i] = after[i] == 0 || after[i] == 1 ? static_cast<Value>(after[i]) : original[i];
        }
      },
      stripped.voxels);
  return stripped;
}

void write_results(const Arguments& arguments, const Context& context, const Volume& input, const Image<float>& image,
                   const Mask& brain) {
  const Volume stripped = to_volume(masked(image, brain), input);
  // The edits are read before anything is written, since the first mask is usually the output itself.
  const auto edited =
      arguments.has("-keep") ? std::optional(with_edits(arguments, context, input, stripped)) : std::nullopt;
  if (!arguments.has("-LABEL")) write_volume(context.files, arguments.positional(-1), stripped);
  if (edited) write_volume(context.files, arguments.required("-keep", 2), *edited);
  if (const auto path = arguments.text("-mask")) {
    const Volume other = read_scan(context.files, *path);
    write_volume(
        context.files, arguments.required("-mask", 1),
        to_volume(masked(to_image<float>(image.device(), other), resample_nearest(brain, other.geometry)), other));
  }
  context.print("The brain mask holds {:.0f} ml",
                static_cast<double>(measure_mask(brain).voxels) * input.geometry.voxel_volume() / 1000);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string& input_path = arguments.positional(-2);
  const Volume input = read_scan(context.files, input_path);
  const Geometry& grid = input.geometry;
  if (arguments.has("-copy")) {
    write_volume(context.files, arguments.positional(-1), input);
    return;
  }
  const bool wants_layers = arguments.has("-surf") || arguments.has("-LABEL");
  if (arguments.has("-wat") && (wants_layers || arguments.has("-brainsurf")))
    throw Error("-wat stops before there are surfaces; leave it out");
  if (arguments.has("-no-finder") && (arguments.has("-head") || arguments.has("-cut-dura")))
    throw Error("-head and -cut-dura need the finder; leave out -no-finder");
  const Image<float> image = to_image<float>(context.device(), input);
  const HeadEstimate head = about(input_path, [&] { return head_of(arguments, image); });
  const Image<float> scan = rescaled(image, white_level / head.white_intensity);
  Mask basins = about(input_path, [&] { return watershed_brain(arguments, context, scan, head); });
  const std::optional<FoundHead> found = found_head(arguments, context, scan);
  if (found) basins = joined_with_found_brain(basins, *found);
  if (arguments.has("-wat")) {
    write_results(arguments, context, input, image, resample_nearest(fill_holes(dilate(basins, 3)), grid));
    return;
  }

  const Shells shells(scan.device(), basins.geometry.voxel_to_scanner()(measure_mask(basins).centroid));
  const float margin_mm = 1.5F + (arguments.has("-more") ? 1.5F : 0.F) - (arguments.has("-less") ? 1.5F : 0.F);
  const Radii hull = hull_of(shells, basins);
  const Radii surface =
      arguments.has("-wat+temp") ? shells.offset(hull, margin_mm) : fit_brain_surface(shells, hull, scan, margin_mm);
  Mask brain = shells.enclosed(surface, grid);
  if (found) {
    Mask near_brain = around_found_brain(*found, grid, margin_mm + 1);
    brain = arguments.has("-cut-dura") ? std::move(near_brain) : either(brain, near_brain);
  }
  write_results(arguments, context, input, image, brain);

  const auto write = [&](const std::string& path, const Radii& radii) {
    write_shell(arguments, context, path, shells.surface(radii), grid);
  };
  if (const auto prefix = arguments.text("-brainsurf")) write(*prefix + "_brain_surface", surface);
  if (!wants_layers) return;
  const HeadLayers layers = find_head_layers(shells, surface, scan);
  if (arguments.has("-LABEL"))
    write_volume(context.files, arguments.positional(-1),
                 to_volume(classify_head(shells, layers, brain, scan), VoxelType::uchar, input.scan));
  if (const auto prefix = arguments.text("-surf")) {
    write(*prefix + "_brain_surface", surface);
    write(*prefix + "_inner_skull_surface", layers.inner_skull);
    write(*prefix + "_outer_skull_surface", layers.outer_skull);
    write(*prefix + "_outer_skin_surface", layers.skin);
  }
}

}  // namespace

Command mri_watershed() {
  return {
      .name = "mri_watershed",
      .about =
          "Removes all but the brain from a T1-weighted head, and makes the surfaces for a boundary-element model.\n\n"
          "The last two arguments are the input and the output, which keeps the input's intensities in the brain.",
      .syntax =
          {.positionals = "IN... OUT",
           .options = {flag("-T1", "White matter is at 110 (otherwise it is estimated)"),
                       option("-brain_atlas", "GCA LTA",
                              "Guide the watershed with this atlas, or default, and the transform to it"),
                       flag("-atlas", "Without -brain_atlas, fit the shipped atlas and use that"),
                       option("-head", "FILE", "A result of mri_synthstrip --shares, to save finding the head again"),
                       flag("-no-finder", "Use the watershed alone, as for an animal's head; it loses wide sulci"),
                       flag("-cut-dura", "Keep only what lies close to the brain that the head finder sees"),
                       option("-h|-H", "PERCENT", "Preflooding; more keeps more, short of joining the scalp (25)"),
                       option("-w|-W", "WEIGHT", "The height that voxels outside the atlas's brain keep (0.82)"),
                       option("-b|-B", "PRIOR", "Add basins whose mean brain prior reaches this (0.32)"),
                       option("-t", "PERCENT",
                              "Without an atlas, add basins that have half this share in the main one's hull (100)"),
                       flag("-n|-N", "Add no basins"),
                       option("-s|-S", "X Y Z", "A voxel whose basin is brain; may be repeated"),
                       option("-c|-C", "X Y Z", "The brain's centre, in voxels (estimated)"),
                       option("-r|-R", "VOXELS", "The brain's radius (estimated)"),
                       flag("-less", "Shrink the surface by 1.5 mm"),
                       flag("-more", "Grow it by 1.5 mm"),
                       flag("-wat", "Stop after the watershed"),
                       flag("-wat+temp", "Stop after the hull of its result"),
                       option("-surf", "PREFIX", "Write the brain, inner skull, outer skull and skin surfaces"),
                       option("-brainsurf", "PREFIX", "Write the brain surface"),
                       flag("-useSRAS", "Write them in surface RAS (scanner RAS)"),
                       option("-keep", "BEFORE AFTER OUT",
                              "Also write the result with the edits between these two masks"),
                       option("-mask", "IN OUT", "Mask another volume in the same way"),
                       flag("-LABEL", "Write classes: 0 outside, 1 scalp, 2 skull, 3 fluid, 4 grey, 5 white, 6 fat"),
                       flag("-copy", "Only copy the input"),
                       no_effect("-no_ta"),
                       no_effect("-no_wta"),
                       no_effect("-no_seedpt")}},
      .run = run};
}

}  // namespace gyrus::commands
