#include <set>

#include "cli/atlas_inputs.h"
#include "io/colour_table_file.h"
#include "io/gca_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "segmentation/atlas_training.h"
#include "volume/aseg_labels.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

/// FreeSurfer lets the ending be left out.
std::string volume_path(const Context& context, const std::string& path) {
  return context.files.exists(path + ".mgz") ? path + ".mgz" : path;
}

void check_sides(const Image<i32>& labels) {
  for (const int left : {2, 3, 4, 10, 11, 12, 13, 17, 18}) {
    const MaskExtent on_left = measure_mask(where_labels(labels, {left}));
    const MaskExtent on_right = measure_mask(where_labels(labels, {aseg::mirrored(left)}));
    if (on_left.voxels > 0 && on_right.voxels > 0 &&
        labels.geometry.voxel_to_scanner().linear(on_right.centroid - on_left.centroid).x < 0) {
      throw Error("label {} lies to the right of label {}; its sides are swapped", left, aseg::mirrored(left));
    }
  }
}

void run(const Arguments& arguments, const Context& context) {
  const TrainingSettings settings{.prior_spacing = arguments.integer_in("-prior_spacing", 2, 1, 64),
                                  .node_spacing = arguments.integer_in("-node_spacing", 4, 1, 64),
                                  .neighbours = !arguments.has("-nomrf"),
                                  .symmetric = arguments.has("-sym"),
                                  .node_blending = arguments.number_in("-smooth", 0, 0, 1)};
  if (arguments.all("-T1").size() > 1)
    throw Error("-input is given more than once; only atlases of one image are supported");
  const bool transformed = arguments.position("-xform") > arguments.position("-noxform");
  const std::multiset<std::string> subjects(arguments.positionals().begin(), arguments.positionals().end() - 1);
  std::optional<AtlasTrainer> trainer;
  Geometry atlas;
  for (auto subject = subjects.begin(); subject != subjects.end(); subject = subjects.upper_bound(*subject)) {
    const std::string mri = context.subject_folder(*subject, arguments.text("-sdir")) + "/mri/";
    const std::string scan_path = volume_path(context, mri + arguments.text("-T1").value_or("orig"));
    const std::string label_path = volume_path(context, mri + arguments.text("-parc_dir").value_or("seg_edited.mgz"));
    Image<float> scan = to_image<float>(context.device(), read_scan(context.files, scan_path));
    if (const auto mask = arguments.text("-mask"))
      scan = masked(scan, read_mask(context, volume_path(context, mri + *mask), scan.geometry, 1e-6F));
    const auto labels =
        to_image<i32>(context.device(), read_volume_on_grid(context.files, label_path, scan.geometry, scan_path));
    const AtlasTransform transform(context, transformed ? mri + "transforms/" + arguments.required("-xform") : "none");
    if (!trainer) {
      atlas = transformed ? transform.target().value_or(Geometry{}) : scan.geometry;
      trainer.emplace(atlas, settings);
    }
    Warp to_atlas = transformed ? transform.to_atlas(context.device(), scan.geometry, atlas) : Warp::linear({});
    if (const auto path = arguments.text("-then"))
      to_atlas.from_lattice = read_transform(context.files, *path).voxel_matrix(atlas, atlas) * to_atlas.from_lattice;
    about(label_path, [&] {
      if (arguments.has("-check")) check_sides(labels);
      trainer->add(scan, labels, to_atlas, static_cast<int>(subjects.count(*subject)));
    });
  }
  Gca gca = trainer->finish(context.device());
  if (const auto path = arguments.text("-ctab")) gca.colours = read_colour_table(context.files, *path);
  write_gca(context.files, arguments.positional(-1), gca);
  if (const auto path = arguments.text("-done")) context.files.write(*path, "0\n");
}

}  // namespace

Command mri_ca_train() {
  return {.name = "mri_ca_train",
          .about =
              "Makes a GCA atlas from labelled, registered scans.\n\n"
              "Volumes are named relative to each subject's mri folder. A subject listed several times counts "
              "that often. Where a scan is negative, only the label counts. "
              "The atlas covers the labels and 20 mm around them. An OUT ending in .gcz is compressed.",
          .syntax = {.positionals = "SUBJECT... OUT",
                     .options = {option("-parc_dir|-seg", "FILE", "The labels (seg_edited.mgz)"),
                                 option("-T1|-input", "FILE", "The scan (orig)"),
                                 option("-xform", "FILE", "The LTA or M3Z to the atlas, in mri/transforms"),
                                 option("-then", "FILE",
                                        "An LTA or XFM that follows every subject's, to move the whole atlas"),
                                 flag("-noxform", "The subjects' voxels are the atlas's (the default)"),
                                 option("-mask", "FILE", "Zero the scan where this volume is 0"),
                                 option("-prior_spacing", "VOXELS", "The spacing of the priors (2)"),
                                 option("-node_spacing", "VOXELS", "The spacing of the Gaussians (4)"),
                                 option("-smooth", "WEIGHT",
                                        "Blend each node's Gaussians with its neighbours', from 0 to 1 (0)"),
                                 flag("-nomrf", "Store no neighbour statistics"),
                                 flag("-sym", "Count each subject again, mirrored"),
                                 flag("-check", "Refuse labels whose left and right are swapped"),
                                 option("-ctab", "FILE", "A colour table to embed"),
                                 option("-sdir", "FOLDER", "The subjects' folder (SUBJECTS_DIR)"),
                                 option("-done", "FILE", "Write this file on success")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands
