#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "mesh/enclosure.h"
#include "surface/ribbon.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

struct Side {
  std::string hemisphere;
  u8 white_label, cortex_label;
  Surface white, pial;
};

u8 label_from(const Arguments& arguments, const std::string& name, int fallback) {
  return static_cast<u8>(arguments.integer_in("--label_" + name, fallback, 0, 255));
}

/// Right before left, which then wins where both claim a voxel.
std::vector<Side> read_sides(const Arguments& arguments, const Context& context, const std::string& subject,
                             const Geometry& grid) {
  std::vector<Side> sides;
  if (!arguments.has("--lh-only"))
    sides.push_back({"rh", label_from(arguments, "right_white", 120), label_from(arguments, "right_ribbon", 110)});
  if (!arguments.has("--rh-only"))
    sides.push_back({"lh", label_from(arguments, "left_white", 20), label_from(arguments, "left_ribbon", 10)});
  if (sides.empty()) throw Error("--lh-only and --rh-only exclude each other; give one or neither");
  for (Side& side : sides) {
    const auto read = [&](const std::string& name) {
      return read_meshed_surface(
          context.files,
          format("{}/surf/{}.{}", subject, side.hemisphere, arguments.text("--surf_" + name).value_or(name)), grid);
    };
    side.white = read("white");
    side.pial = read("pial");
  }
  return sides;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string subject = context.subject_folder(arguments.positional(0), arguments.text("--sd"));
  const std::string root = arguments.text("--out_root").value_or("ribbon");
  const auto cap = static_cast<float>(arguments.number_in("--cap_distance", 3, 0.001, 64));
  const u8 background = label_from(arguments, "background", 0);

  const Volume grid =
      read_volume(context.files, format("{}/mri/{}.mgz", subject, arguments.text("--aseg_name").value_or("aseg")));
  const std::vector<Side> sides = read_sides(arguments, context, subject, grid.geometry);
  const auto write = [&](const std::string& prefix, const auto& image, VoxelType type) {
    write_volume(context.files, format("{}/mri/{}{}.mgz", subject, prefix, root), to_volume(image, type, grid.scan));
  };

  Device& device = context.device();
  Image<u8> ribbon(device, grid.geometry, background);
  std::vector<Mask> claimed;
  for (const Side& side : sides) {
    const auto enclose = [&](const Surface& surface, const std::string& name) {
      const Buffer<Int3> faces(device, surface.faces);
      const Buffer<Vec3> points(device, surface.vertices);
      const Affined to_voxels = grid.geometry.voxel_to_surface().inverse();
      Mask inside = enclosed_voxels(faces, points, grid.geometry, to_voxels);
      if (arguments.has("--save_distance")) {
        write(format("{}.d{}.", side.hemisphere, name), signed_distances(faces, points, inside, to_voxels, cap),
              VoxelType::float32);
      }
      return inside;
    };
    const Mask in_white = enclose(side.white, "white");
    const Mask in_pial = enclose(side.pial, "pial");
    paint_ribbon(ribbon, in_white, in_pial, side.white_label, side.cortex_label);
    if (arguments.has("--save_ribbon")) write(side.hemisphere + ".", without(in_pial, in_white), VoxelType::uchar);
    claimed.push_back(either(in_white, in_pial));
  }
  write("", ribbon, VoxelType::uchar);
  if (claimed.size() == 2)
    context.print("hemi masks overlap voxels = {}", measure_mask(both(claimed[0], claimed[1])).voxels);
  if (ribbon.voxels.download_one() != background) {
    throw Error("{}: a surface encloses voxel (0, 0, 0); check that the surfaces are closed and belong to this volume",
                subject);
  }
}

}  // namespace

Command mris_volmask() {
  return {
      .name = "mris_volmask",
      .about = "Labels the voxels inside the white and pial surfaces, exactly, in mri/ribbon.mgz.",
      .syntax =
          {.positionals = "SUBJECT",
           .options =
               {option("--label_left_white", "N", "Inside the left white surface (20)"),
                option("--label_left_ribbon", "N", "Between the left surfaces (10)"),
                option("--label_right_white", "N", "Inside the right white surface (120)"),
                option("--label_right_ribbon", "N", "Between the right surfaces (110)"),
                option("--label_background", "N", "Elsewhere (0)"),
                option("--aseg_name", "NAME", "The volume that gives the grid (aseg)"),
                option("--surf_white", "NAME", "The inner surface (white)"),
                option("--surf_pial", "NAME", "The outer surface (pial)"),
                option("--out_root", "NAME", "The output's name (ribbon)"),
                option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                flag("--save_ribbon", "Also write each side's cortex as a mask, ?h.ribbon.mgz"),
                flag(
                    "--save_distance",
                    "Also write distances in voxels, positive inside, as ?h.dwhite.ribbon.mgz and ?h.dpial.ribbon.mgz"),
                option("--cap_distance", "VOXELS", "The largest distance (3)"),
                flag("--lh-only", "Leave out the right hemisphere"), flag("--rh-only", "Leave out the left hemisphere"),
                no_effect("--parallel"), no_effect("--verbose"),
                refused("--edit_aseg", "mri_surf2volseg --fix-presurf-with-ribbon corrects a segmentation")}},
      .run = run};
}

}  // namespace gyrus::commands
